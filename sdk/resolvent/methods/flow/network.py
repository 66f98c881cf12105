"""The time-conditioned bipartite network of the flows (Strang, 2026, section 10.3)."""

from resolvent.nn.graph import Edges, HalfConvolution, Network, Tensor, nn, torch

_FREQUENCIES = 6


class FieldNetwork(Network):
    """Gives each variable and row its move: the first that it is shown, and a correction.

    The correction is a mix of all the moves that it is shown, and a free part.
    """

    def __init__(self, features: int, moves: int, width: int, blocks: int, decoders: int) -> None:
        super().__init__()
        self.moves = moves
        self.width = width
        # One scale and one shift for each side of each block and decoder.
        self.clock = _two_layers(2 * _FREQUENCIES, width, 4 * (blocks + decoders) * width)
        self.encoders = nn.ModuleList(_two_layers(features, width, width) for _ in range(2))
        self.convolutions = nn.ModuleList(HalfConvolution(width) for _ in range(2 * blocks))
        self.decoders = nn.ModuleList(
            _two_layers(width, 2 * width, width) for _ in range(2 * decoders)
        )
        self.heads = nn.ModuleList(nn.Linear(width, moves + 1) for _ in range(2))
        for parameter in (*self.heads.parameters(), *self.clock[-1].parameters()):
            nn.init.zeros_(parameter)  # an untrained network corrects nothing

    def forward(self, features: Tensor, edges: Edges, time: float) -> Tensor:
        """The move of each node. `features` has the variables first, then the rows."""
        angles = time * 2.0 ** torch.arange(_FREQUENCIES, device=features.device)
        films = iter(self.clock(torch.cat([angles.sin(), angles.cos()])).view(-1, 2, self.width))

        def timed(nodes: Tensor) -> Tensor:
            scale, shift = next(films)
            return nn.functional.layer_norm(nodes, [self.width], 1 + scale, shift)

        sides = torch.split(features, list(edges.to_columns.shape))
        nodes = [encode(side) for encode, side in zip(self.encoders, sides, strict=True)]
        peaks = list(nodes)
        share = (len(self.convolutions) / 2) ** -0.5
        for k, convolve in enumerate(self.convolutions):
            to = 1 - k % 2  # rows, then variables
            messages = convolve(nodes[1 - to], nodes[to], edges[1 - to], edges[to])
            nodes[to] = timed(nodes[to] + share * messages)
            peaks[to] = torch.maximum(peaks[to], nodes[to])
        for k, decode in enumerate(self.decoders):
            peaks[k % 2] = peaks[k % 2] + decode(timed(peaks[k % 2]))
        mix = torch.cat([head(peak) for head, peak in zip(self.heads, peaks, strict=True)])
        return features[:, 0] + (mix[:, 1:] * features[:, : self.moves]).sum(dim=1) + mix[:, 0]


def _two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))
