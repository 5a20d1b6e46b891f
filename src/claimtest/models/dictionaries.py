"""A sparse autoencoder: the features of a state, and the state with some of them changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import isqrt
from typing import Any, Self

import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from claimtest.errors import DataError
from claimtest.models.dictionary_files import SETTINGS, Saved, Settings
from claimtest.models.kernels import linear

AT_ONCE = 2**24
"""The most activations held at a time."""

Chosen = Sequence[int] | None
"""Some features' numbers, or None for all."""

_PLAIN = {"W_enc", "b_enc", "W_dec", "b_dec"}
_NEEDS = {
    "standard": _PLAIN,
    "topk": _PLAIN,
    "jumprelu": _PLAIN | {"threshold"},
    "gated": (_PLAIN - {"b_enc"}) | {"b_gate", "b_mag", "r_mag"},
}


@dataclass(frozen=True, eq=False)
class Dictionary:
    encoder: Tensor
    """(features, width), as the decoder is."""
    bias: Tensor
    decoder: Tensor
    offset: Tensor
    """What the decoder adds to its sum."""
    threshold: Tensor | None = None
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def of_arrays(cls, arrays: Sequence[NDArray[Any]], device: Any) -> Self:
        """ReLU features from an encoder, its bias and a decoder."""
        encoder, bias, decoder = (torch.tensor(each).float().to(device) for each in arrays)
        return cls(encoder, bias, decoder, torch.zeros_like(decoder[0]))

    def __len__(self) -> int:
        return len(self.encoder)

    def encode(self, states: Tensor, chosen: Chosen = None) -> Tensor:
        """From (tokens, width) to (tokens, features)."""
        return torch.cat([features for _, features in self.encoded(states, chosen)])

    def mean(self, states: Tensor, chosen: Chosen) -> Tensor:
        """Each token's mean activation."""
        return torch.cat([features.mean(dim=1) for _, features in self.encoded(states, chosen)])

    def encoded(self, states: Tensor, chosen: Chosen = None) -> Iterator[tuple[slice, Tensor]]:
        """The features of a few tokens at a time."""
        own: Any = slice(None) if chosen is None else chosen
        encoder, bias = self.encoder[own], self.bias[own]
        size = max(1, AT_ONCE // len(self if self.settings.keeps_k else encoder))
        for start in range(0, len(states), size):
            inputs = self._normalised(states[(rows := slice(start, start + size))])[0]
            inputs = inputs - self.offset * self.settings.apply_b_dec_to_input
            found = linear(inputs, encoder, bias)
            if chosen is not None and self.settings.keeps_k:
                yield rows, found * self._among_the_top(inputs, found, chosen)
            else:
                yield rows, self._active(found, own)

    @torch.no_grad()
    def _among_the_top(self, inputs: Tensor, found: Tensor, chosen: Sequence[int]) -> Tensor:
        """Whether each chosen feature fires. That depends on all the others, but one that k of a
        few others beat cannot, so most tokens never need the whole encoder."""
        k, best = self.settings.k or 1, found.amax(dim=1)
        few, unsure = isqrt(len(self) * k * len(chosen)), best > 0
        if self.settings.activation != "groupmax" and k + len(chosen) <= few < len(self) / 2:
            rivals = linear(inputs, self.encoder[:few], self.bias[:few])
            # A chosen feature can be among the few, where it may round otherwise.
            unsure &= best >= rivals.topk(k + len(chosen)).values[:, -1]
        firing = torch.zeros_like(found, dtype=torch.bool)
        every = linear(inputs[unsure], self.encoder, self.bias)
        firing[unsure] = self._active(every, slice(None))[:, chosen] > 0
        return firing

    def changed(
        self, states: Tensor, chosen: Chosen, new: Callable[[Tensor, slice], Tensor]
    ) -> Tensor:
        """`states`, with the features that `new` makes of those of some rows.

        Only the difference is decoded, so all that the dictionary fails to rebuild stays.
        """
        decoder = self.decoder if chosen is None else self.decoder[chosen]
        encoded = self.encoded(states, chosen)
        moves = [linear(new(own, rows) - own, decoder.T) for rows, own in encoded]
        return states + (torch.cat(moves) * self.sizes(states)).to(states.device)

    def sizes(self, states: Tensor) -> Tensor:
        """What each token's decoded vector is multiplied by: (tokens, 1)."""
        return self._normalised(states)[1]

    def errors(self, states: Tensor) -> Tensor:
        """What the dictionary leaves of each state."""
        parts = [linear(own, self.decoder.T, self.offset) for _, own in self.encoded(states)]
        inputs, sizes = self._normalised(states)
        return (inputs - torch.cat(parts)) * sizes

    def _normalised(self, states: Tensor) -> tuple[Tensor, Tensor]:
        x, how = states.to(self.encoder), self.settings.normalize_activations
        # TransformerLens' centred weights write no mean to the stream. The stock model's do.
        if how == "layer_norm" or self.settings.center_writing_weights:
            x = x - x.mean(dim=-1, keepdim=True)
        if how == "layer_norm":
            return x / ((size := x.std(dim=-1, keepdim=True)) + 1e-5), size
        if how == "constant_norm_rescale":
            return x / (size := x.square().mean(dim=-1, keepdim=True).sqrt()).clamp(min=1e-30), size
        return x, torch.ones_like(x[:, :1])

    def _active(self, inputs: Tensor, own: Any) -> Tensor:
        if self.settings.keeps_k:
            k, apart = self.settings.k or 1, self.settings.activation == "groupmax"
            groups = inputs.unflatten(1, (count := k if apart else 1, len(self) // count))
            top = groups.topk(1 if apart else k, sorted=False)
            return torch.zeros_like(groups).scatter_(2, top.indices, top.values.relu()).flatten(1)
        if self.threshold is not None:
            return inputs.relu() * (inputs > self.threshold[own])
        return inputs.relu()


def load_dictionary(saved: Saved, device: Any, *, centred: bool = False) -> Dictionary:
    settings = saved.settings()
    try:
        found = {name: each.to(device).float() for name, each in load_file(saved.weights).items()}
    except (SafetensorError, OSError) as error:
        raise DataError(f"{saved.name} cannot be read as safetensors: {error}") from error
    _require_sound(saved, settings, found := _in_one_layout(saved, found))
    encoder, decoder, threshold = found["W_enc"].T, found["W_dec"], found.get("threshold")
    if settings.architecture == "gated":
        # A gate that shares its direction with the magnitude is a threshold on the magnitude.
        gain, bias = found["r_mag"].exp(), found["b_mag"]
        encoder, threshold = encoder * gain[:, None], bias - gain * found["b_gate"]
    else:
        bias = found["b_enc"]
    if settings.rescale_acts_by_decoder_norm:
        lengths = decoder.norm(dim=1, keepdim=True)
        encoder, bias, decoder = encoder * lengths, bias * lengths[:, 0], decoder / lengths
    _, at = saved.trained_at() or ("", None)
    in_the_stream = at is None or at[1] not in ("heads", "neurons")
    settings.center_writing_weights = centred or (settings.center_writing_weights and in_the_stream)
    return Dictionary(encoder, bias, decoder, found["b_dec"], threshold, settings)


def _in_one_layout(saved: Saved, found: dict[str, Tensor]) -> dict[str, Tensor]:
    if "encoder.weight" in found and "encoder.bias" in found and saved.cfg:
        found["W_enc"], found["b_enc"] = found.pop("encoder.weight").t(), found.pop("encoder.bias")
    if "scaling_factor" in found and (found["scaling_factor"] == 1).all():
        del found["scaling_factor"]
    return found


def _require_sound(saved: Saved, settings: Settings, found: dict[str, Tensor]) -> None:
    if found.keys() != (needed := _NEEDS[settings.architecture]):
        kind = f"its {SETTINGS} calls for" if saved.cfg else f"with no {SETTINGS} it must hold just"
        held, wanted = (", ".join(sorted(names)) for names in (found, needed))
        raise DataError(f"{saved.name} holds {held:.200}; {kind} {wanted}")
    count, width = (*found["W_dec"].shape, 0, 0)[:2]
    shapes = {"W_enc": (width, count), "W_dec": (count, width), "b_dec": (width,)}
    for name, tensor in sorted(found.items()):
        if tensor.shape != (shape := shapes.get(name, (count,))) or not tensor.numel():
            raise DataError(f"{saved.name}: {name} has shape {(*tensor.shape,)}; expected {shape}")
        if not tensor.sum().isfinite():
            raise DataError(f"{saved.name}: {name} holds NaN or infinity")
    k = settings.k or 1
    if settings.keeps_k and (k > count or (settings.activation == "groupmax" and count % k)):
        raise DataError(f"{saved.name}: k is {k}, which does not fit {count} features")
