"""Replays a trace row by row, knowing no algorithm, and fails on what no machine could do."""

from collections import Counter

from engine.trace.events import IO, KIND_OF, READS, WRITES, Action, listed

A = Action
PLACING = (A.BUFFER, A.MOVE, A.HOLD, A.CHAIN)


class Audit:
    def __init__(self, run):
        self.run, self.files = run, run.trace.files
        self.disk = {
            (file.number, page): self.rows_on(file, page)
            for file in self.files
            if file.level == 0
            for page in range(file.pages)
        }
        self.frames = {}  # frame -> [(input, row)]
        self.unsaved = set()  # frames whose rows are on no page yet
        self.leased = {}
        self.chains = {}
        self.hashed = {}
        self.bits = set()
        self.emitted = []
        self.counts = Counter()
        self.seeks, self.head = 0, None
        self.last_match = None
        self.peak = 0
        self.owners = {}  # page -> the one worker whose disk has it
        self.most_memory = max(frames for _, frames in run.db.memory_from)

    @staticmethod
    def rows_on(file, page):
        return [(file.input, row) for row in file.page(page).tolist()]

    def key(self, row):
        return self.run.keys.codes[row[0]][row[1]]

    def in_memory(self, row):
        return any(row in rows for rows in self.frames.values())

    def check(self):
        series, step = self.run.trace.series, 0
        while step < len(series):
            start, segment = series.locate(step)
            assert start == step
            self.memory = self.run.db.memory_at(self.run.trace.tick_at(step))
            self.enter(segment)
            events = listed(segment.events(0, len(segment)))
            assert Counter(e.action for e in events) == +Counter(segment.counts)
            for event in events:
                self.apply(event)
            self.leave(segment)
            step += len(segment)
        assert self.counts == +Counter(self.run.counts)
        assert self.peak <= self.run.peak_frames <= self.most_memory
        assert self.seeks == self.run.seeks
        return self.emitted

    def enter(self, segment):
        """Frames start empty, or with what the lease claims, which must really be there."""
        self.arrived, self.settled = Counter(), Counter()
        self.exchanging, self.sent = bool(segment.crew and segment.crew.exchanges), set()
        if not segment.leases:
            return
        self.leased, kept = {}, {}
        for lease in segment.leases:
            size = self.run.inputs.disk.rows_per_page[lease.input]
            for nth, frame in enumerate(lease.frames):
                assert frame not in self.leased and 0 <= frame < self.most_memory
                self.leased[frame] = lease
                if rows := lease.rows[nth * size : (nth + 1) * size].tolist():
                    kept[frame] = [(lease.input, row) for row in rows]
                    assert self.frames[frame] == kept[frame]
        if segment.pool:
            self.enter_pool(segment.pool, kept)
        self.frames, self.unsaved = kept, set()
        assert len(self.leased) <= self.memory
        self.peak = max(self.peak, len(self.leased))
        if not segment.pool and not any(
            lease.role == "table" and len(lease.rows) for lease in segment.leases
        ):
            self.chains = {}

    def enter_pool(self, pool, kept):
        """A pool's frames stay as they were. One is given up only if its page is on disk."""
        for frame, (side, _), _, rows in pool.contents():
            kept[frame] = [(side, row) for row in rows.tolist()]
            assert self.frames[frame] == kept[frame]
        assert all(rows in self.disk.values() for n, rows in self.frames.items() if n not in kept)
        for frame in pool.withdrawn:
            assert frame not in kept and self.leased.pop(frame)
        held = {row for n, rows in kept.items() if self.leased[n].role == "pool" for row in rows}
        self.chains = {n: [row for row in rows if row in held] for n, rows in self.chains.items()}

    def leave(self, segment):
        if (
            segment.batch and not segment.pool
        ):  # a pass that writes files loses no row and doubles none
            assert self.arrived == self.settled and set(self.arrived.values()) <= {1}
            assert not self.unsaved and not self.sent

    def apply(self, event):
        action, row = Action(event.action), (event.input, event.row)
        if self.exchanging:
            event = self.on_own_machine(action, event, row)
        self.counts[KIND_OF[action]] += 1
        if action in IO:
            assert event.frame in self.leased
            assert self.owners.setdefault((event.file, event.page), event.worker) == event.worker
            self.seeks += self.head != (event.file, event.page - 1)
            self.head = (event.file, event.page)
        if action in READS:
            assert event.frame not in self.unsaved
            self.frames[event.frame] = list(self.disk[event.file, event.page])
            self.arrived.update(self.frames[event.frame])
        elif action in WRITES:
            assert (event.file, event.page) not in self.disk
            rows = self.disk[event.file, event.page] = self.frames.pop(event.frame)
            assert rows and rows == self.rows_on(self.files[event.file], event.page)
            self.unsaved.discard(event.frame)
            if action is A.EVICT and self.leased[event.frame].role == "table":
                self.chains = {}
        elif action is A.ARRANGE:
            self.arrange(self.files[event.file])
        elif action is not A.DECIDE:
            assert self.in_memory(row), event
            self.touch(action, event, row)

    def on_own_machine(self, action, event, row):
        """A worker has two frames of its own, and gets a row from elsewhere only if it is sent."""
        first = 2 * event.worker
        assert event.frame in (0, 1)
        self.leased[first + event.frame] = self.leased[event.frame]
        if action is A.BUFFER and row not in self.frames.get(first, ()):
            self.sent.remove((row, event.worker))
        elif event.row >= 0:
            assert row in self.frames[first]
        if action is A.SEND:
            assert event.bucket != event.worker
            self.sent.add((row, event.bucket))
        elif action is A.BUFFER:
            self.settled.pop(row, None)  # a row may be copied
        return event._replace(frame=first + event.frame)

    def arrange(self, file):
        pages = [self.rows_on(file, page) for page in range(file.pages)]
        assert all(self.in_memory(row) for rows in pages for row in rows)
        self.frames = dict(zip(sorted(self.leased), pages, strict=False))
        self.unsaved = set(self.frames)

    def touch(self, action, event, row):
        kind = KIND_OF[action]
        if kind in ("hash", "probe", "filter", "drop"):
            assert row in self.frames[event.frame]
        if kind == "hash":
            self.hashed[action is A.ROUTE, row] = event.bucket
        if kind == "drop" or action in (A.BUFFER, A.MOVE, A.PICK, A.CHAIN, A.PROBE):
            self.settled[row] += 1
        if action in PLACING:
            self.place(action, event, row)
        elif action is A.SET_BIT:
            self.bits.add(event.bucket)
        elif action is A.DROP_FILTERED:
            assert event.bucket not in self.bits
        elif action is A.DROP_NULL:
            assert self.key(row) < 0
        elif kind == "compare":
            self.compare(action, event, row)
        elif kind == "emit":
            if action is A.EMIT:
                assert self.last_match == (row, event.other)
                self.last_match = None
            self.emitted.append(
                (event.other, event.row) if event.input else (event.row, event.other)
            )

    def place(self, action, event, row):
        assert event.frame in self.leased
        if action is A.CHAIN:
            assert event.bucket == self.hashed[False, row]
            self.chains.setdefault(event.bucket, []).append(row)
            if row in self.frames.get(event.frame, ()):
                return
        elif action is A.HOLD:
            if event.bucket == 0:
                for frame in self.leased[event.frame].frames:
                    self.frames.pop(frame, None)
        else:
            self.unsaved.add(event.frame)
        rows = self.frames.setdefault(event.frame, [])
        assert event.slot == len(rows) < self.run.inputs.disk.rows_per_page[event.input]
        rows.append(row)

    def compare(self, action, event, row):
        other = (event.input if action is A.RANK else 1 - event.input, event.other)
        assert self.in_memory(other), event
        if action is A.RANK:
            ranks = self.run.keys.ranks
            assert ranks[self.key(row)] <= ranks[self.key(other)]
            return
        equal = self.key(row) == self.key(other) >= 0
        assert equal == (action in (A.MATCH, A.REJECT))
        if event.bucket >= 0:
            assert event.bucket == self.hashed[False, row] and other in self.chains[event.bucket]
        if action is A.MATCH:
            self.last_match = (row, event.other)


def audit(run):
    """Check a run's trace. Returns the emitted (row of R, row of S) pairs; -1 is no row."""
    return Audit(run).check()
