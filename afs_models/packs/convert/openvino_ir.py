"""Converts MobileStyleGAN's OpenVINO files to the state of our torch port."""

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import torch
from torch import Tensor

from afs_models.networks.generator import Mapping


class Graph:
    """An OpenVINO IR: layers in XML, in the order they run, with constants in a `.bin` file."""

    def __init__(self, xml: Path) -> None:
        root = ElementTree.parse(xml).getroot()
        self.blob = bytearray(xml.with_suffix(".bin").read_bytes())
        self.layers = {layer.attrib["id"]: layer for layer in root.iterfind("layers/layer")}
        self.inputs: dict[str, list[str]] = defaultdict(list)
        self.user: dict[str, str] = {}
        for edge in sorted(root.iterfind("edges/edge"), key=lambda e: int(e.attrib["to-port"])):
            self.inputs[edge.attrib["to-layer"]].append(edge.attrib["from-layer"])
            self.user[edge.attrib["from-layer"]] = edge.attrib["to-layer"]

    def kind(self, node: str) -> str:
        return self.layers[node].attrib["type"]

    def all(self, kind: str) -> list[str]:
        return [node for node in self.layers if self.kind(node) == kind]

    def constant(self, node: str) -> Tensor:
        """The constant that `node` is, or that it reshapes or repeats."""
        while self.kind(node) != "Const":
            node = self.inputs[node][0]
        data = self.layers[node].findall("data")[0].attrib
        count, offset = int(data["size"]) // 4, int(data["offset"])
        values = torch.frombuffer(self.blob, dtype=torch.float32, count=count, offset=offset)
        return values.view([int(n) for n in data["shape"].split(",")]).clone()

    def operand(self, node: str) -> Tensor:
        return self.constant(self.inputs[node][1])


def _mapping(graph: Graph) -> dict[str, Tensor]:
    state = {}
    for n, product in enumerate(graph.all("MatMul")):
        add = graph.user[product]
        gain = graph.operand(graph.user[graph.user[add]]).item()  # follows the leaky ReLU
        state[f"layers.{n}.weight"] = graph.operand(product) * gain
        state[f"layers.{n}.bias"] = graph.operand(add) * gain
    return state


def _modulations(graph: Graph) -> list[tuple[Tensor, Tensor]]:
    """Each style's affine map with its gain folded in, in the order that the styles apply."""
    found = {}
    for product in graph.all("MatMul"):
        add = graph.user[product]
        node, gain = graph.user[graph.user[add]], 1.0  # past the reshape
        if graph.kind(graph.inputs[node][1]) == "Const":
            node, gain = graph.user[node], graph.operand(node).item()
        found[int(node)] = graph.operand(product) * gain, graph.operand(add)[0] * gain
    return [found[node] for node in sorted(found)]


def _band_major(channels: int) -> Tensor:
    """The file has all low bands and then each channel's three others; we go band by band."""
    quarter = channels // 4
    return torch.cat([torch.arange(quarter), torch.arange(quarter, channels).view(-1, 3).T.flatten()])


def mobile_stylegan_state(folder: Path) -> dict[str, Tensor]:
    graph = Graph(folder / "SynthesisNetwork.xml")
    state: dict[str, Tensor] = {}
    styles = ["first_modulation"]
    for i in range(7):
        styles += [f"ups.{i}", f"convs.{2 * i}.modulation", f"convs.{2 * i + 1}.modulation"]
    for name, (weight, bias) in zip([*styles, "last_modulation"], _modulations(graph), strict=True):
        order = _band_major(len(bias)) if name.startswith("ups") else slice(None)
        state |= {f"{name}.weight": weight[order], f"{name}.bias": bias[order]}

    convs = ["first", *(f"convs.{n}.pointwise" for n in range(14)), "last"]
    for n, (name, node) in enumerate(zip(convs, graph.all("Convolution"), strict=True)):
        weight, before, add = graph.operand(node), graph.inputs[node][0], graph.user[node]
        layer = name.removesuffix("pointwise").removesuffix("first")
        if name == "first":
            state["constant"] = graph.constant(graph.inputs[before][1])
        elif name != "last":
            state[f"{layer}depthwise.weight"] = graph.operand(before)[:, 0]
        if name != "last":
            state[f"{layer}noise"], add = graph.operand(add), graph.user[add]
        feeds_haar = name == "last" or (n % 2 == 0 and n < 14)
        order = _band_major(len(weight)) if feeds_haar else slice(None)
        state[f"{name}.weight"] = weight[order]
        state[f"{name}.bias"] = graph.operand(add).flatten()[order]

    mapping = Mapping()
    mapping.load_state_dict(_mapping(Graph(folder / "MappingNetwork.xml")))
    return state | {"w_avg": mapping.mean()} | mapping.state_dict(prefix="mapping.")
