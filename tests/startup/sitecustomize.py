"""Each Python process of the tests runs this as it starts."""

import gc

# At the usual 700, looking for garbage takes a quarter of the time to import torch.
gc.set_threshold(100_000)
