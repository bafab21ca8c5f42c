"""A C4.5 tree or a stump in the form that Orange's Tree Viewer draws."""

import copy
import heapq
from typing import Any

import numpy as np
from Orange.data import Table, Variable
from Orange.tree import Node, TreeModel

from ...core.classic.tree import EACH_VALUE, THRESHOLD
from .base import value_text
from .trees import DecisionTreeModel

#: Tree Viewer recurses, and lays out every node on the GUI thread.
MOST_NODES = 1000
MOST_LEVELS = 100


def branch_text(split: np.void, variable: Variable, branch: int) -> str:
    """What the events in a branch of ``split`` have in common."""
    if split["test"] == EACH_VALUE:
        return f"= {variable.values[branch]}"
    if branch == 2:
        return "is missing"
    if split["test"] != THRESHOLD:
        return f"{'=≠'[branch]} {variable.values[int(split['threshold'])]}"
    if np.isinf(split["threshold"]):
        return "is known"
    return f"{'≤>'[branch]} {value_text(variable, split['threshold'])}"


def _branches_of(split: np.void, column: np.ndarray) -> np.ndarray:
    """Each value's branch. A missing one has none (-1), unless the split has a branch for it."""
    if split["test"] == EACH_VALUE:
        return np.nan_to_num(column, nan=-1).astype(np.int32)
    compare = np.greater if split["test"] == THRESHOLD else np.not_equal
    missing = np.int8(2 if split["branches"] == 3 else -1)
    return np.where(np.isnan(column), missing, compare(column, split["threshold"]))


class ViewableTree(DecisionTreeModel, TreeModel):
    """A model with its training rows and Orange's nodes. It is saved as the plain model.

    A large tree shows its heaviest nodes, and ``hidden_nodes`` counts the rest; it still
    predicts with all of them. As in Orange's own tree, a row that lacks a tested value is listed
    in that node and not below it.
    """

    def __init__(self, model: DecisionTreeModel, data: Table) -> None:
        self.__dict__.update(vars(model))
        self.model = model
        self.instances = model.data_to_model_domain(data)
        tree, X = model.tree, model.dense(self.instances.X)
        self.root = self._node(0, None, np.flatnonzero(~np.isnan(self.instances.Y)))
        waiting, shown = [(0.0, 0, 0, self.root)], 1
        self.hidden_nodes = int(np.count_nonzero(tree.class_weights.any(axis=1))) - 1
        while waiting:
            _, index, level, node = heapq.heappop(waiting)
            split, children = tree.nodes[index], tree.children(index)
            taken = np.flatnonzero(tree.class_weights[children.start : children.stop].any(axis=1))
            too_large = level == MOST_LEVELS or shown + len(taken) > MOST_NODES
            if too_large or not len(taken) or not len(node.subset):
                continue
            node.attr_idx = int(split["feature"])
            node.attr = self.domain.attributes[node.attr_idx]
            branches = _branches_of(split, X[node.subset, node.attr_idx])
            # The children's rows are views of their parent's, so depth costs no memory.
            order = np.argsort(branches, kind="stable")
            node.subset[:] = node.subset[order]
            bounds = np.searchsorted(branches[order], np.arange(len(children) + 1))
            for branch in taken:
                rows = node.subset[bounds[branch] : bounds[branch + 1]]
                child = self._node(children[branch], node, rows)
                child.description = branch_text(split, node.attr, branch)
                node.children.append(child)
                heapq.heappush(waiting, (-child.value.sum(), children[branch], level + 1, child))
            shown += len(taken)
            self.hidden_nodes -= len(taken)

    def _node(self, index: int, parent: Node | None, rows: np.ndarray) -> Node:
        node = Node(None, None, self.tree.class_weights[index])
        node.parent, node.subset = parent, rows
        return node

    @classmethod
    def rule(cls, node: Node) -> list[str]:
        """The tests on the way to ``node``; of those that bound one side of a feature, the last."""
        tests = {
            (
                step.parent.attr_idx,
                step.description[0],
            ): f"{step.parent.attr.name} {step.description}"
            for step in list(cls.climb(node))[-2::-1]
        }
        return list(tests.values())

    def get_values(self, X: np.ndarray) -> np.ndarray:
        return self.predict(X)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return copy.copy, (self.model,)
