"""Which learners may be fitted in the process that runs a sweep."""

from Orange.base import Learner

from ...core.stored import PUBLIC_MODULE
from ...core.threads import thread_count
from .parameters import classifier_of

# These release the GIL and, unlike libsvm and liblinear, share no random generator.
_THREAD_SAFE = ("sklearn.tree", "sklearn.ensemble._forest", "sklearn.ensemble._gb")


def threads_here(learner: Learner) -> int:
    """How many fits may run at once. A learner of unknown origin may crash."""
    learner = classifier_of(learner)
    module = type(learner).__module__
    if module.startswith(PUBLIC_MODULE):
        own = thread_count()
    elif module.startswith("Orange."):
        wrapped = getattr(learner, "__wraps__", None) or object
        own = thread_count() if wrapped.__module__.startswith(_THREAD_SAFE) else 1
    else:
        own = 0
    parts = [part for part in vars(learner).values() if isinstance(part, Learner)]
    return min([own, *(threads_here(part) for part in parts)])
