"""The residual stream."""

from claimtest.models.sites.base import Block, Joint, site


@site("block")
def output(block: Block) -> Joint:
    return Joint(block.module)


@site("embedding", "that only block 0 takes the embedding")
def embedding(block: Block) -> Joint | None:
    return Joint(block.module, entering=True) if block.index == 0 else None
