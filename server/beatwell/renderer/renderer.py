"""Takes ops, and makes blocks."""

from collections import deque
from concurrent.futures import Executor, Future

import numpy as np

from beatwell.renderer.controls import Controls
from beatwell.renderer.graph import STEMS, Graph
from beatwell.renderer.limiter import Limiter
from beatwell.renderer.mixer import Mixer
from beatwell.renderer.ops import Drop, DropRamps, GraphSpec, Op, Ramp, Reset, Voice
from beatwell.renderer.samples import BLOCK, Samples

_CROSSFADE = np.linspace(0, 1, BLOCK, dtype=np.float32)[:, None]


class _Scene:
    """All that a Reset replaces."""

    def __init__(self, reset: Reset, memory: Samples, sample_rate: int) -> None:
        self.reset_frame = reset.frame
        self.first_frame = reset.frame - reset.frame % BLOCK
        self.spec = reset.spec
        self.controls = Controls(reset.spec.rest_values())
        self.mixer = Mixer(memory, self.controls, sample_rate)


class Renderer:
    """Call it from one thread at a time.

    With a `builder`, graphs are built on that executor, so that no block waits for one that was announced
    in good time.
    """

    def __init__(
        self,
        spec: GraphSpec,
        memory: Samples,
        sample_rate: int,
        *,
        stems: bool = False,
        builder: Executor | None = None,
    ) -> None:
        self._memory = memory
        self._rate = sample_rate
        self._stems = stems
        self._builder = builder
        self._scenes: deque[_Scene] = deque()
        self._graph: Graph | None = None
        self._built: tuple[GraphSpec, Future[Graph]] | None = None
        self._graph_for: tuple[_Scene, GraphSpec] | None = None
        self.limiter = Limiter(sample_rate)
        self.channels = 2 + 2 * len(STEMS) * stems
        self.frame = 0
        """The first frame of the next block. It may be moved forward by whole blocks."""
        self.late = 0
        self._asleep = False
        self._fed = range(0)
        """The frames that the graph has been fed, and has yet to play."""
        self.send(Reset(0, spec))

    @property
    def voices(self) -> int:
        return self._scenes[0].mixer.voices

    def rendered(self) -> int:
        return self.frame

    def send(self, op: Op) -> None:
        self._asleep = False
        if self._fed:
            stale = self._first_changed(op)
            self._fed = range(self._fed.start, min(self._fed.stop, stale - stale % BLOCK))
        if isinstance(op, Voice):
            self.late += self._scenes[-1].mixer.put(op, self.frame)
        elif isinstance(op, Ramp):
            controls = self._scenes[-1].controls
            controls.add(op)
            controls.forget(op.control, self.frame)
            self._scenes[-1].mixer.fader_moved(op.control)
            self.late += op.frame < self.frame
        elif isinstance(op, Drop):
            self.late += self._scenes[-1].mixer.drop(op.id, self.frame)
        elif isinstance(op, DropRamps):
            self._scenes[-1].controls.drop(op.control, op.frame)
            self._scenes[-1].mixer.fader_moved(op.control)
        elif isinstance(op, Reset):
            scene = _Scene(op, self._memory, self._rate)
            while self._scenes and self._scenes[-1].first_frame >= scene.first_frame:
                self._scenes.pop()
            self._scenes.append(scene)
            self.prepare(op.spec)
        else:
            self._scenes[-1].spec = op.spec
            self._scenes[-1].controls.add_rest(op.spec.rest_values())
            self.prepare(op.spec)

    def _first_changed(self, op: Op) -> int:
        if isinstance(op, Voice) and self._scenes[-1].mixer.is_new(op):
            return op.start
        return op.frame if isinstance(op, (Ramp, DropRamps, Reset)) else self.frame

    def prepare(self, spec: GraphSpec) -> "Future[Graph]":
        """Starts on the next graph, unless one for this spec is under way."""
        if self._built is None or self._built[0] != spec:
            if self._built is not None:
                self._built[1].add_done_callback(lambda unused: self._discard(unused.result()))
            future: Future[Graph] = Future()
            if self._builder is None:
                future.set_result(Graph(spec, self._rate, self._stems))
            else:
                future = self._builder.submit(Graph, spec, self._rate, self._stems)
            self._built = (spec, future)
        return self._built[1]

    def render(self, out: Samples) -> bool:
        """Fills whole blocks, of shape [frames, channels]. False means that they are known to be silent.

        How many are asked for at once changes no sample.
        """
        sounded, end = False, self.frame + len(out)
        while not self._asleep:
            if self._fed and self._fed.start == self.frame:
                sounded |= self._limit(self._play(out))
            else:
                sounded |= self._feed_and_play(out)
            if self.frame == end:
                return sounded
            out = out[self.frame - end :]
        out.fill(0)
        self.frame = end
        return sounded

    def _feed_and_play(self, out: Samples) -> bool:
        frame = self.frame
        last_of_scene = None
        while len(self._scenes) > 1 and self._scenes[1].first_frame <= frame:
            last_of_scene = self._fade_out(self._scenes.popleft(), frame, self._scenes[0].reset_frame)
        scene = self._scenes[0]
        outgoing = None
        if self._graph_for is None or self._graph_for[0] is not scene:
            self._discard(self._swap(scene))
            self.limiter.reset()
            if self._builder:
                self.prepare(scene.spec)  # a spare, since a Reset gives little notice
        elif self._graph_for[1] is not scene.spec and self.prepare(scene.spec).done():
            outgoing = self._swap(scene)
        assert self._graph is not None
        blocks = self._blocks_to_feed(scene, len(out) // BLOCK, self._graph.room)
        mixed = scene.mixer.mix(frame, blocks)
        self._graph.feed(mixed, scene.controls, frame, blocks)
        self._fed = range(frame, frame + blocks * BLOCK)
        played, block = self._play(out), out[:BLOCK]
        if outgoing:  # a new graph has room for just one block
            if (old := outgoing.process(mixed, scene.controls, frame)) is not None:
                played = block
                block[:] = old + (block - old) * _CROSSFADE
            self._discard(outgoing)
        if last_of_scene is not None:
            played = block
            block[: len(last_of_scene)] += last_of_scene
        if played is None:
            self._asleep = self._nothing_is_coming(scene)
        return self._limit(played)

    def _blocks_to_feed(self, scene: _Scene, wanted: int, most: int) -> int:
        """More than are wanted if nothing changes in them, as any number cost much the same to feed."""
        if len(self._scenes) > 1:
            most = min(most, (self._scenes[1].first_frame - self.frame) // BLOCK)
        most = scene.controls.reach(self.frame, most)
        return most if most <= wanted else max(wanted, scene.mixer.reach(self.frame, most))

    def _play(self, out: Samples) -> Samples | None:
        """Fills as much as has been fed, and returns that part unless it is known to be silent."""
        assert self._graph is not None
        out = out[: len(self._fed)]
        self.frame += len(out)
        self._fed = self._fed[len(out) :]
        audio = self._graph.play(len(out) // BLOCK)
        out[:] = 0 if audio is None else audio
        return None if audio is None else out

    def _limit(self, audio: Samples | None) -> bool:
        if audio is not None and not self.limiter.apply(audio[:, :2] if self._stems else audio):
            self._graph_for, self._fed = None, range(0)  # a NaN stays in a filter for good
        return audio is not None

    def _fade_out(self, scene: _Scene, frame: int, end: int) -> Samples | None:
        """The part of a block that comes before a Reset."""
        if end <= frame or not (self._graph and self._graph_for and self._graph_for[0] is scene):
            return None
        scene.controls.reach(frame, 1)
        block = self._graph.process(scene.mixer.mix(frame), scene.controls, frame)
        fade = np.linspace(1, 0, end - frame, endpoint=False, dtype=np.float32)[:, None]
        return None if block is None else block[: end - frame] * fade

    def _nothing_is_coming(self, scene: _Scene) -> bool:
        waking = (name for name in scene.spec.rest_values() if name.startswith(("bed/", "param/")))
        return (
            scene is self._scenes[-1]
            and self._graph_for == (scene, scene.spec)
            and scene.mixer.is_empty
            and all(scene.controls.is_still_from(name, self.frame - BLOCK) for name in waking)
        )

    def _swap(self, scene: _Scene) -> Graph | None:
        outgoing, self._graph = self._graph, self.prepare(scene.spec).result()
        self._built, self._graph_for = None, (scene, scene.spec)
        return outgoing

    def _discard(self, graph: Graph | None) -> None:
        if graph is not None:
            self._builder.submit(graph.close) if self._builder else graph.close()

    def close(self) -> None:
        self._discard(self._graph)
        self._discard(self._built[1].result() if self._built else None)
        self._graph = self._built = None
