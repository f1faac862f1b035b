"""Turns a graph into a plan for the core, in which it takes over from the graph before with no click."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy as np

from beatwell.renderer.chain import Chain, ChainRecipe
from beatwell.renderer.core import ffi, lib
from beatwell.renderer.graph import Edge, Graph, Node, ResponseRecipe, Term

_TERMS = {"times": lib.BW_TIMES, "blend": lib.BW_BLEND, "blend-octaves": lib.BW_BLEND_OCTAVES}
_SLEWS = {None: lib.BW_UNBOUNDED, "share": lib.BW_SHARE, "frequency": lib.BW_FREQUENCY}
_IN, _STEADY, _OUT = 1, 0, -1


class _Convolver:
    feeds = ()

    def __init__(self, recipe: ResponseRecipe, sample_rate: int) -> None:
        response = np.ascontiguousarray(recipe.response(sample_rate), np.float32)
        self.handle = lib.bw_convolver_new(ffi.from_buffer("float[]", response), len(response))

    def close(self) -> None:
        lib.bw_convolver_free(self.handle)


Processor = Chain | _Convolver


def _nodes_of(edges: dict[Edge, int] | tuple[Edge, ...]) -> dict[Node, None]:
    return dict.fromkeys(node for edge in edges for node in (edge.source, edge.target))


def _has_a_tail(node: Node) -> bool:
    return node.recipe is not None and node.gate < 0


class RenderPlan:
    """A graph, with what is left of the plan before it.

    Edges that came or went are faded. A filter or reverb that is replaced is faded at its input, and rings
    out.
    """

    def __init__(self, graph: Graph, before: "RenderPlan | None", sample_rate: int) -> None:
        self.graph = graph
        self._fades = self._fades_from(before) if before else dict.fromkeys(graph.edges, _STEADY)
        kept = before.processors if before else {}
        self.processors: dict[Node, Processor] = {}
        for node in _nodes_of(self._fades):
            if node in kept:
                self.processors[node] = kept[node]
            elif isinstance(node.recipe, ChainRecipe):
                self.processors[node] = Chain(node.recipe, sample_rate)
            elif isinstance(node.recipe, ResponseRecipe):
                self.processors[node] = _Convolver(node.recipe, sample_rate)
        chains = (self.processors.get(node) for node in _nodes_of(graph.edges))
        self.gain_reduction_meters = {
            meter: table
            for each in chains
            if isinstance(each, Chain)
            for meter, table in each.gain_reduction_meters.items()
        }
        self._keys = dict.fromkeys(
            (feed.node, node) for node, each in self.processors.items() for feed in each.feeds if feed.node
        )
        """Each node that a chain listens to, with that chain's node."""
        self.handle = self._hand_to_core(self._order(), before.graph if before else graph)

    def close(self, successor: "RenderPlan | None") -> None:
        """Frees what the successor does not use. Call it once the core has let go of this plan."""
        lib.bw_plan_free(self.handle)
        for node, processor in self.processors.items():
            if not (successor and node in successor.processors):
                processor.close()

    def _fades_from(self, before: "RenderPlan") -> dict[Edge, int]:
        old_edges, old_nodes = set(before.graph.edges), _nodes_of(before.graph.edges)
        new_nodes = _nodes_of(self.graph.edges)
        fades = {
            edge: _STEADY
            if edge in old_edges or (_has_a_tail(edge.source) and edge.source not in old_nodes)
            else _IN
            for edge in self.graph.edges
        }
        for edge, fade in before._fades.items():
            if edge not in fades and fade != _OUT:
                rings_out = edge in old_edges and _has_a_tail(edge.source) and edge.source not in new_nodes
                fades[edge] = _STEADY if rings_out else _OUT
        return fades

    def _order(self) -> list[Node]:
        """Each node after all that it reads.

        An edit that turns two buses round makes a circle of old and new links. An old one is then dropped:
        the key of a chain that only rings out, if there is one, and else an edge.
        """
        present, edges = _nodes_of(self.graph.edges), set(self.graph.edges)
        while True:
            sorter: TopologicalSorter[Node] = TopologicalSorter(dict.fromkeys(self.processors, ()))
            for source, target in (*(edge[:2] for edge in self._fades), *self._keys):
                sorter.add(target, source)
            try:
                return list(sorter.static_order())
            except CycleError as error:
                links = set(pairwise(error.args[1]))
            if old_keys := [key for key in self._keys if key in links and key[1] not in present]:
                del self._keys[old_keys[0]]
            else:
                del self._fades[next(edge for edge in self._fades if edge[:2] in links and edge not in edges)]

    def _hand_to_core(self, order: list[Node], old_graph: Graph) -> Any:
        index = {node: number for number, node in enumerate(order)}
        leaving: dict[Node, list[tuple[int, ...]]] = defaultdict(list)
        for edge, fade in self._fades.items():
            leaving[edge.source].append((index[edge.target], edge.gain, edge.pan, fade, False))
        for key, node in self._keys:
            leaving[key].append((index[node], -1, -1, _STEADY, True))
        present = _nodes_of(self.graph.edges)
        nodes: list[dict[str, Any]] = []
        edges: list[Any] = []
        feeds: list[Any] = []
        for node in order:
            processor = self.processors.get(node)
            own_feeds = [
                (
                    ffi.cast("float *", feed.lane.ctypes.data),
                    feed.control,
                    index[feed.node if feed.node and (feed.node, node) in self._keys else node],
                    feed.side,
                )
                for feed in (processor.feeds if processor else ())
            ]
            fields = {"bus": node.bus, "gate": node.gate, "meter": node.meter, "channels": node.channels}
            fields |= {"retired": node not in present, "first_edge": len(edges), "first_feed": len(feeds)}
            fields |= {"volume": node.volume, "edge_count": len(leaving[node]), "feed_count": len(own_feeds)}
            if processor:
                fields["chain" if isinstance(processor, Chain) else "convolver"] = processor.handle
            nodes.append(fields)
            edges += leaving[node]
            feeds += own_feeds
        formulas, terms = self._formulas(old_graph)
        lists = {"node": nodes, "edge": edges, "feed": feeds, "formula": formulas, "term": terms}
        arrays = {f"{name}s": ffi.new(f"Bw{name.title()}[]", items) for name, items in lists.items()}
        counts = {f"{name}_count": len(items) for name, items in lists.items()}
        output = {"headphones": self.graph.headphones, "true_peak_ceiling": self.graph.true_peak_ceiling}
        spec = ffi.new("BwPlanSpec *", arrays | counts | output)
        if not (handle := lib.bw_plan_new(spec)):
            raise ValueError("the core refused the plan")
        return handle

    def _formulas(self, old_graph: Graph) -> tuple[list[Any], list[Any]]:
        formulas: list[Any] = []
        terms: list[Any] = []

        def add(steps: tuple[Term, ...]) -> tuple[int, int]:
            terms.extend((_TERMS[step.kind], *step[1:]) for step in steps)
            return len(terms) - len(steps), len(steps)

        for control, steps in (dict(old_graph.formulas) | dict(self.graph.formulas)).items():
            old_steps = old_graph.formulas.get(control, steps)
            old_terms = (-1, 0) if old_steps == steps else add(old_steps)
            formulas.append((control, *add(steps), *old_terms, _SLEWS[self.graph.slews.get(control)]))
        return formulas, terms
