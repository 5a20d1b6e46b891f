# Each fault replaces `old` by `new` in src/claimtest/FILE, and tests/TESTS must then fail.
# A `-k` spares the time of the file's other tests.

# Reading states
the last state is normed unasked:
  {file: engine/model.py, tests: engine/tree/test_passes.py -k normed_only, old: "if normed_last else", new: "if True else"}
a block's tensor is taken for a tuple:
  file: models/hooks.py
  tests: engine/tree/test_edits.py -k zero_vector
  old: output if isinstance(output, Tensor) else output[0]
  new: output[0]
a missing final norm passes:
  file: models/anatomy.py
  tests: models/test_weights.py -k final_norm
  old: child(trunk, "final norm")) is None
  new: child(trunk, "final norm")) is False
the logit cap is dropped:
  file: models/network.py
  tests: engine/tree/test_passes.py -k models_logits and gemma
  old: self.forward(input_ids=ids, attention_mask=torch.ones_like(ids))[:, 0]
  new: self.head(self.final_norm(states))
missing weights are filled at random:
  file: models/loading.py
  tests: models/test_weights.py -k missing_weights
  old: sorted(report["missing_keys"])
  new: "[]"

# Tokens and batches
the last token is read from the padding:
  file: engine/plain.py
  tests: engine/tree/test_passes.py -k lengths_1_3 and gpt2
  old: mask = np.arange(lengths.max()) < lengths[:, None]
  new: mask = np.arange(lengths.max())[::-1] < lengths[:, None]
a chat template doubles the BOS:
  file: models/tokens.py
  tests: models/test_tokens.py
  old: '"add_special_tokens": False'
  new: '"add_special_tokens": True'
an answer that merges with its prompt passes:
  file: models/tokens.py
  tests: models/test_tokens.py
  old: "elif whole[: len(prompt)] == prompt:"
  new: "elif True:"
a chat template reads the clock:
  file: models/chat.py
  tests: models/test_tokens.py
  old: _without_clock(tokenizer.get_chat_template(
  new: (tokenizer.get_chat_template(

# Fast paths
the mask is 0 and 1:
  file: engine/tree/attention.py
  tests: engine/tree/test_passes.py -k later_token or shared_prefix
  old: torch.finfo(like.dtype).min
  new: "-1"
the sliding window is ignored:
  file: engine/tree/attention.py
  tests: engine/tree/test_passes.py -k window_match and gemma
  old: options.get("sliding_window")
  new: None
the prefix cache grows when used:
  file: engine/tree/attention.py
  tests: engine/tree/test_edits.py -k a_b_a
  old: "            key, value = (\n"
  new: "            key, value = self.memory[module] = tuple(\n"
a tree is never checked against a plain forward:
  file: engine/tree/passes.py
  tests: engine/tree/test_passes.py -k goes_wrong
  old: if agree(ends, own, LONG) else
  new: if True else
branches are never checked against hooks:
  {file: engine/tree/edits.py, tests: engine/test_layouts.py -k shared_keys, old: if not right, new: if False}
half precision is checked in half precision:
  file: models/precision.py
  tests: engine/test_layouts.py -k checked_in_float32
  old: _Widening() if half else
  new: nullcontext() if half else

# Numbers and state
NaN states pass:
  file: engine/cases.py
  tests: engine/tree/test_passes.py -k not_finite
  old: if states.mul(0).sum().isnan()
  new: if False
the checkpoint's dtype is kept:
  file: models/weights.py
  tests: models/test_weights.py -k half_precision
  old: '{"dtype": self.runtime.dtype, '
  new: "{"
dropout stays on:
  {file: models/network.py, tests: engine/tree/test_passes.py -k bit_equal and gpt2, old: module.eval(), new: module.train()}
an edit's hook is never removed:
  file: engine/cases.py
  tests: engine/tree/test_edits.py -k hooks_as_they_were
  old: stack.enter_context(network.watching(edit.block, edit.site, apply))
  new: network.watching(edit.block, edit.site, apply)
an edit never lands:
  file: engine/cases.py
  tests: engine/tree/test_edits.py -k zero_vector
  old: flat.index_copy(0, chosen, changed).view(hidden.shape)
  new: hidden
a principal axis keeps any sign:
  {file: stats/vectors.py, tests: stats/test_estimates.py, old: axes * signs, new: axes}

# Intervals and verdicts
intervals ignore skew:
  file: stats/bootstrap.py
  tests: stats/test_bootstrap.py
  old: _bootstrap_t(deviations, tail) + HIDDEN_SKEW * skews * term
  new: 0 * skews
groups of unequal size count as equal:
  {file: stats/estimates.py, tests: stats/test_bootstrap.py, old: return SKEWNESS * min, new: return 0 * min}
intervals ignore a score's limits:
  file: stats/intervals.py
  tests: stats/test_estimates.py -k fishers
  old: if estimate.limits is None
  new: if True
a share has a t interval:
  file: stats/intervals.py
  tests: stats/test_verdicts.py
  old: if estimate.flat or _may_hide_events(estimate)
  new: if estimate.flat
a bounded mean ignores rare events:
  {file: stats/intervals.py, tests: stats/test_gaffke.py, old: " or estimate.averaged", new: ""}
an early look decides what training could undo:
  {file: stats/verdicts.py, tests: stats/test_verdicts.py, old: if self.early and not, new: if False and not}
an interval leaves out the fit:
  file: stats/intervals.py
  tests: stats/test_refits.py
  old: ", reach_of_fit(estimate, tail, growth))"
  new: ", 0.0)"
no spread is certainty:
  file: stats/intervals.py
  tests: stats/test_no_spread.py
  old: return np.maximum(_reach_in_range(estimate, ends, n, tail), 0 if whole else reach)
  new: return np.full(2, reach)
four groups are enough:
  {file: stats/intervals.py, tests: stats/test_verdicts.py, old: '"groups": 5', new: '"groups": 4'}
several requirements are not corrected for:
  {file: stats/intervals.py, tests: stats/test_verdicts.py, old: alpha / requirements, new: alpha}
the value decides, not the interval:
  file: stats/verdicts.py
  tests: stats/test_verdicts.py
  old: floor < low and high < ceiling
  new: floor < estimate.value < ceiling
one requirement met is enough:
  {file: stats/verdicts.py, tests: stats/test_verdicts.py, old: return min((finding, new: return max((finding}
a tie counts for the claim:
  file: stats/estimates.py
  tests: stats/test_estimates.py
  old: (null >= real) | np.isclose(null, real, rtol=1e-9, atol=0)
  new: null > real
a sweep's peak is not corrected for being chosen:
  file: run/derived.py
  tests: checks/test_calibration.py -k peak
  old: level = 1 - (1 - level) / len(curve)
  new: pass

# Audits
any lead survives halves:
  {file: stats/ratios.py, tests: run/test_runner.py, old: share * (a - none), new: (a - none)}
outranks always looks upward:
  file: run/auditing.py
  tests: run/test_runner.py
  old: rank_p(sign * real, sign * np.array(draws))
  new: rank_p(real, draws)
every draw is the first:
  file: run/draws.py
  tests: run/test_runner.py
  old: bench.measure(setup, draw).statistics
  new: bench.measure(setup).statistics
an inconclusive claim is audited:
  file: run/runner.py
  tests: run/test_runner.py
  old: claim.verdict != "supported" and answer
  new: claim.verdict == "refuted" and answer
an inconclusive precondition counts as met:
  file: run/measuring.py
  tests: run/test_runner.py
  old: found is None or found.verdict == "supported"
  new: found is None or found.verdict != "refuted"
every look spends the whole error:
  file: run/measuring.py
  tests: run/test_looks.py -k one_look
  old: alpha=alpha, early=early
  new: early=early

# Baselines
other data pass a baseline:
  file: report/baseline.py
  tests: report/test_baseline.py
  old: 'if changed(old, new, "data_digest"):'
  new: "if False:"
a changed verdict passes:
  file: plugin/passing.py
  tests: plugin/test_session.py -k with_a_baseline
  old: recorded.verdict != row.verdict
  new: "False"
a recorded error is an expected failure:
  file: plugin/passing.py
  tests: plugin/test_session.py -k with_a_baseline
  old: if row.verdict == "error"
  new: if row.verdict == "error" and recorded is None

# The store
the key leaves out the dtype:
  file: models/runtime.py
  tests: models/test_weights.py -k key_changes
  old: "digest(self.dtype, "
  new: digest(
the key leaves out the parameters:
  file: run/measuring.py
  tests: run/test_runner.py
  old: (attempt), trial, params)
  new: (attempt), trial)
the key leaves out the arguments:
  {file: engine/model.py, tests: models/test_weights.py -k remember, old: "self, *arguments)", new: self)}
a damaged entry is an error:
  file: store.py
  tests: test_store.py
  old: (OSError, SafetensorError, KeyError, ValueError, TypeError, AttributeError)
  new: OSError
a flipped bit is not noticed:
  {file: store.py, tests: test_store.py, old: "!= digest(key, arrays).encode()", new: "is None"}
processes compute one entry side by side:
  file: store.py
  tests: test_store.py
  old: '"locks" / key'
  new: '"locks" / uuid.uuid4().hex'

# The claim language
padding is never checked against single prompts:
  {file: engine/plain.py, tests: engine/tree/test_passes.py -k goes_wrong, old: "if len(batch) > 1:", new: "if False:"}
a query is edited after its rotation:
  file: models/head_inputs.py
  tests: language/test_places.py -k stock_models and llama
  old: "case (cos, sin):"
  new: "case (cos, sin) if False:"
a spared head is edited after all:
  file: language/regions.py
  tests: language/test_against_hooks.py -k gpt2
  old: found &= ~each.covers(rows)
  new: pass
a path holds what it should pass through:
  file: language/runs.py
  tests: language/test_against_hooks.py -k effect_of_its_own and gpt2
  old: self.ends.get(id(senders[0].through), [])
  new: "[]"
a frozen norm forgets to centre:
  file: engine/readout.py
  tests: language/test_against_hooks.py -k holding and gpt2
  old: if centres else x
  new: if False else x
a variant takes another's tokens:
  file: engine/variants.py
  tests: language/test_against_hooks.py -k own_tokens
  old: own = own[np.asarray(edit.positions)[rows.prompt[own], rows.position[own]]]
  new: pass
a basis is fitted on its test rows:
  file: language/directions.py
  tests: language/test_operations.py -k principal
  old: x[fold.train] * _columns
  new: x[-len(fold.train):] * _columns
an audit ignores the direction that a claim requires:
  file: run/auditing.py
  tests: measures/test_effect.py -k direction
  old: requirement, sense = own, claimed.senses[stem]
  new: pass
a ratio divides by what may be zero:
  {file: stats/ratios.py, tests: measures/test_effect.py -k denominator, old: not low <= 0 <= high, new: "True"}
a patch skips tokens that an earlier edit has changed:
  file: language/runs.py
  tests: engine/test_shortcuts.py -k first_token and gpt2
  old: kept = (own := np.asarray(edit.positions)) & reached
  new: kept = (own := np.asarray(edit.positions)) & (position >= writers[-1].idle[:, None])
a dictionary's error term is dropped:
  file: models/dictionaries.py
  tests: models/test_dictionaries.py -k librarys
  old: linear(new(own, rows) - own, decoder.T)
  new: new(own, rows) @ decoder
an edit counts a generated token's position through the padding:
  file: engine/generation.py
  tests: language/test_generation.py -k greedy and gpt2
  old: (self.lengths + self.step)[:, None]
  new: (self.lengths * 0 + self.lengths.min() + self.step)[:, None]
a masked model sees the token that it is to predict:
  file: language/sequences.py
  tests: language/test_masked.py -k loss
  old: if at < len(ids)
  new: if at < 0
an attribution drops the chain rule through a probability:
  file: language/answers.py
  tests: measures/test_attribution.py -k each_cell and gpt2
  old: np.array(rates)[column, row] * np.exp
  new: np.sign(rates)[column, row] * np.exp
a start is shared whatever the labels of its edit:
  file: engine/tree/branches.py
  tests: engine/tree/test_branches.py -k templates_start
  old: self.alike.labels * (max
  new: 0 * self.alike.labels * (max
a kept pass is read at rows that it never finished:
  file: engine/tree/kept_passes.py
  tests: engine/tree/test_kept_passes.py -k does_not_hold
  old: bool(np.isin(slots, self.finished).all())
  new: "True"
a kept pass outlives a change of weights:
  file: engine/tree/kept_passes.py
  tests: engine/tree/test_kept_passes.py -k outlives
  old: " or _shelves[network].condition != condition"
  new: ""
generated tokens are twins above their edit:
  file: engine/twins.py
  tests: engine/test_twins.py -k every_dose and gpt2
  old: '"below" if block < start else "above"'
  new: '"below"'
