"""A bit-vector filter: one bit for each hash value, kept outside the frames."""

from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Ints, Mask
from engine.machine.hashing import Hash
from engine.machine.storage import File


@dataclass(frozen=True, eq=False)
class BitFilter:
    source: File  # a bit is set if a row of this file hashes to it
    hash: Hash
    bits: Mask
    keys: Ints  # the codes that set them

    def false_positives(self, codes: Ints) -> int:
        codes = codes[codes >= 0]
        return int((self.bits[self.hash(codes)] & ~np.isin(codes, self.keys)).sum())
