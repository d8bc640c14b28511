"""Shows how far a call of `step` or `run` has got, in a terminal or a notebook."""

import sys
import time
import warnings
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whorl._solver import Session

#: Unless it is asked for, the bar appears only in a call that takes this many seconds.
_DELAY = 0.5


def is_watched() -> bool:
    """Whether a person is likely to see the bar: in a terminal or a notebook, but not in a log."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    """The share of the way to `last_time` or `last_step`, whichever is further along."""

    def __init__(
        self, session: "Session", last_time: float | None, last_step: int | None, *, at_once: bool
    ) -> None:
        self._session = session
        self._first = (session.time, session.steps)
        self._last = (last_time, last_step)
        self._due = time.monotonic() + (0 if at_once else _DELAY)
        self._bar: Any = None

    def show(self) -> None:
        """Brings the bar up to date, and opens it if it is due."""
        if time.monotonic() < self._due:
            return
        now = (self._session.time, self._session.steps)
        shares = [
            (value - first) / (last - first) if last > first else 1
            for first, value, last in zip(self._first, now, self._last, strict=True)
            if last is not None
        ]
        share = min(max(shares, default=0), 1)
        label = f"t = {now[0]:.6g}, step {now[1]}"
        if self._bar is None:
            self._bar = _open_bar(label, share)
        self._bar.set_description_str(label, refresh=False)
        self._bar.update(share - self._bar.n)

    def close(self) -> None:
        """Leaves the bar at the point that was reached."""
        self.show()
        if self._bar is not None:
            self._bar.close()


def _open_bar(label: str, share: float) -> Any:  # noqa: ANN401
    with warnings.catch_warnings():
        # Without ipywidgets, a notebook gets a bar of text, which needs no warning.
        warnings.filterwarnings("ignore", "IProgress not found")
        from tqdm.auto import tqdm
    layout = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    return tqdm(desc=label, total=1, initial=share, bar_format=layout, miniters=0)
