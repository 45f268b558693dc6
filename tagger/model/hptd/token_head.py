"""The head that scores a class token: a discriminator's pretrained one, or a fresh one."""

from collections.abc import Collection

from torch import Tensor, nn
from torch.nn.functional import gelu

from tagger.domain.training.runs import Ablation
from tagger.errors import EncoderError, InapplicableError
from tagger.model.encoder.architectures import DEBERTA, family
from tagger.model.encoder.download import weight_files
from tagger.model.encoder.encoder import Encoder

# Where each family's checkpoints keep the parts of their replaced-token head.
PRETRAINED = {
    "electra": {
        "dense": "discriminator_predictions.dense",
        "output": "discriminator_predictions.dense_prediction",
    },
    DEBERTA: {
        "norm": "mask_predictions.LayerNorm",
        "dense": "mask_predictions.dense",
        "output": "mask_predictions.classifier",
    },
}


def is_discriminator(encoder: Encoder) -> bool:
    """Tells whether the encoder's family is pretrained to detect replaced tokens."""
    return family(encoder) in PRETRAINED


def has_pretrained_head(encoder: Encoder, without: Collection[str]) -> bool:
    return is_discriminator(encoder) and Ablation.PRETRAINED_HEAD not in without


def refuse_idle_ablations(encoder: Encoder, parts: Collection[Ablation]) -> None:
    """Refuses to leave out these parts, which only a discriminator has, of any other encoder."""
    if parts and not is_discriminator(encoder):
        raise InapplicableError(
            f"--without {min(parts)} applies to this method only with ELECTRA or DeBERTaV3."
        )


class TokenHead(nn.Module):
    """Turns a class token's state into a logit.

    A pretrained head's logit is high for "replaced", that is, for a class that does not fit.
    """

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.norm = None
        if family(encoder) == DEBERTA:
            self.norm = nn.LayerNorm(encoder.width, encoder.config.layer_norm_eps)
        self.dense, self.output = (
            nn.Linear(encoder.width, encoder.width),
            nn.Linear(encoder.width, 1),
        )

    def forward(self, states: Tensor, start: Tensor) -> Tensor:
        """Computes a logit for each state. `start` is the state of the text's first marker."""
        if self.norm:
            states = self.norm(states + start)
        logits: Tensor = self.output(gelu(self.dense(states)))[..., 0].float()
        return logits

    def load_pretrained(self, encoder: Encoder) -> None:
        from transformers.modeling_utils import load_state_dict

        wanted = {
            f"{part}.{kind}": f"{source}.{kind}"
            for part, source in PRETRAINED[family(encoder)].items()
            for kind in ("weight", "bias")
        }
        found = {
            key: tensor
            for path in weight_files(encoder.folder)
            for key, tensor in load_state_dict(path, weights_only=True).items()
            if key in wanted.values()
        }
        if missing := [key for key in wanted.values() if key not in found]:
            raise EncoderError(
                f"The encoder {encoder.name} has no replaced-token head: it lacks {missing[0]}. "
                "Use a discriminator's checkpoint, or train with --without pretrained-head."
            )
        self.load_state_dict({own: found[source] for own, source in wanted.items()})
