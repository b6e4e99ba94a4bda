import crib_env
from scale import FACTOR


def small(views):
    return FACTOR * crib_env.encode(views, "features")[0][:, 329:357]
