import pytest
from tokenizers import processors

from claimtest.data.table import Table
from claimtest.errors import DataError
from claimtest.models.offline_tokenizer import offline_tokenizer
from claimtest.models.tokens import encode_answers, encode_prompts, single_tokens
from claimtest.models.word_positions import mentions
from planted import tiny_model

WORDS = ["It", " is", " Red", "Red", " Paris"]


def table(prompt, answer="Red", **options):
    rows = [{"prompt": prompt, "lead": answer}]
    return Table.of("mine.csv", rows, origins=["mine.csv:2"], **options)


def pieces(tokenizer, ids):
    return [tokenizer.decode([token]) for token in ids]


@pytest.mark.parametrize(("bos", "start"), [(True, ["<|start|>"]), (False, [])])
def test_the_tokenizer_decides_on_a_bos_and_a_chat_template_never_doubles_it(bos, start):
    tokenizer = offline_tokenizer(WORDS, 300, bos=bos)
    (raw,) = encode_prompts(tokenizer, table("It is<|end|> Red"), None)
    assert pieces(tokenizer, raw) == [*start, "It", " is", "<|end|>", " Red"]
    (chat,) = encode_prompts(tokenizer, table("It is", chat=True), None)
    assert tokenizer.decode(chat) == "".join(start) + "user: It is\nassistant:"


def test_a_template_that_reads_the_clock_gets_a_fixed_date():
    tokenizer = offline_tokenizer(WORDS, 300, bos=False)
    tokenizer.chat_template = "{{ strftime_now('%Y-%m-%d') }} {{ messages[0].content }}"
    (ids,) = encode_prompts(tokenizer, table("It", chat=True), None)
    assert tokenizer.decode(ids) == "2024-07-26 It"


def test_a_missing_chat_template_is_an_error_unless_it_was_optional():
    tokenizer = offline_tokenizer(WORDS, 300, bos=False)
    tokenizer.chat_template = None
    (ids,) = encode_prompts(tokenizer, table("It", chat="if-available"), None)
    assert pieces(tokenizer, ids) == ["It"]
    with pytest.raises(DataError, match="this model has none"):
        encode_prompts(tokenizer, table("It", chat=True), None)


@pytest.mark.parametrize(
    ("prompt", "answer", "expected"),
    [("It is", "Red", [" Red"]), ("It is\n", "Red", ["Red"]), ("It is", "12", [" ", "1", "2"])],
)
def test_an_answer_is_all_the_tokens_that_it_adds(prompt, answer, expected):
    tokenizer = offline_tokenizer(WORDS, 300, bos=True)
    (ids,) = encode_answers(tokenizer, table(prompt, answer), "lead", None)
    assert pieces(tokenizer, ids) == expected


def test_a_trailing_space_that_merges_with_the_answer_is_refused():
    with pytest.raises(DataError, match=r"mine\.csv:2: .*trailing space"):
        encode_answers(offline_tokenizer(WORDS, 300, bos=False), table("It is "), "lead", None)


def test_an_answer_that_splits_is_refused_by_row_and_word():
    with pytest.raises(DataError, match=r'mine\.csv:2: tiny-gpt2 splits the lead " Copper"'):
        tiny_model().answer_ids(table("It is", "Copper"), "lead")


def test_a_prompt_too_long_for_the_model_is_refused_not_cut():
    with pytest.raises(DataError, match=r"mine\.csv:2: 1025 tokens, .* at most 1024"):
        tiny_model().encode(table("1" * 1025))


def test_single_tokens_are_judged_after_a_space():
    tokenizer = offline_tokenizer(WORDS, 300, bos=True)
    assert single_tokens(tokenizer, ["It", "Paris", "Copper", "Red"]) == ["Paris", "Red"]


@pytest.mark.parametrize("prompt", ["It is", "<|start|>It is"])
def test_no_special_token_is_doubled_and_the_last_is_the_prompts_own(prompt):
    tokenizer = offline_tokenizer(WORDS, 300, bos=True)
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        "<|start|> $A <|end|>", special_tokens=[("<|start|>", 1), ("<|end|>", 0)]
    )
    (ids,) = encode_prompts(tokenizer, table(prompt), None)
    assert pieces(tokenizer, ids) == ["<|start|>", "It", " is"]
    assert pieces(tokenizer, *encode_answers(tokenizer, table(prompt), "lead", None)) == [" Red"]
    assert mentions(tokenizer, table(prompt, "is"), "lead") == [[2]]


@pytest.mark.parametrize("answer", ['["Red", "Blue"]', "['Red']", "[Red, Blue]", "('a', 'b')"])
def test_a_list_of_answers_is_not_scored_as_one_string(answer):
    with pytest.raises(DataError, match=r"mine\.csv:2: the lead .* is a list"):
        tiny_model().answers(table("It is", answer), "lead")


@pytest.mark.parametrize(
    ("prompt", "words", "start"),
    [
        ("Ann met Anna", "Ann", 0),
        ("he saw the other", "he", 0),
        ("Ann met Ann's son", "Ann", 8),
        ("3 or 3.5 or 13", "3", 0),
        ("can we? We can't", "can", 0),
        ("Ann, O'Ann, Ann-Marie", "Ann", 0),
        ("1 or 1,000 at 1:30", "1", 0),
        ("l'homme", "homme", 2),
        ("cafe cafe\u0301", "cafe", 0),
        ("a (b)c", "(b)", 2),
        ("\u6211\u7231\u4f60", "\u7231", 3),
    ],
)
def test_a_mention_is_the_last_that_is_whole_words(prompt, words, start):
    by_byte = offline_tokenizer([], 258, bos=False)
    (found,) = mentions(by_byte, table(prompt, words), "lead")
    assert found == list(range(start, start + len(words.encode())))


def test_a_mention_only_inside_a_word_is_refused():
    with pytest.raises(DataError, match="not in the prompt as whole words"):
        mentions(tiny_model().tokenizer, table("Anna ran", "Ann"), "lead")
