"""The commands, a file each: from options and ids to rows and notices."""

from typing import TYPE_CHECKING

import lazy_loader

# These two are called in loops, where an import statement would be a twentieth of each call.
if TYPE_CHECKING:
    from . import recommend as recommend
    from . import similar as similar
else:
    __getattr__, __dir__, _ = lazy_loader.attach(__name__, ["recommend", "similar"])
