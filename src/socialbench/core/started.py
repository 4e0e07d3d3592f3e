"""When socialbench was imported. A source file that is newer may differ from the code that runs."""

import time

IMPORTED_AT = time.time()
