from itertools import pairwise, product

import numpy as np
import pytest
import torch

from brownclust.tasks.neural.chain import Chain

TAGS = 3


def case(length, seed):
    torch.manual_seed(seed)
    allowed = np.ones((TAGS + 1, TAGS + 1), bool)
    allowed[0, 1] = allowed[TAGS, 1] = seed % 2
    chain = Chain(TAGS, allowed)
    torch.nn.init.normal_(chain.weights)
    paths = [
        path
        for path in product(range(TAGS), repeat=length)
        if all(allowed[pair] for pair in pairwise([TAGS, *path, TAGS]))
    ]
    scores = (2 * torch.randn(4, length, TAGS)).requires_grad_()
    totals = [
        scores[:, range(length), path].sum(1)
        + sum(chain.weights[pair] for pair in pairwise([TAGS, *path, TAGS]))
        for path in paths
    ]
    return chain, scores, torch.tensor(paths), torch.stack(totals, 1), torch.randint(len(paths), (4,))


def assert_same_with_gradients(loss, expected, inputs):
    torch.testing.assert_close(loss, expected, atol=1e-4, rtol=1e-4)
    gradients = [torch.autograd.grad(each, inputs) for each in (loss, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("length", "seed"), list(product([1, 2, 4], range(4))))
class TestAgainstBruteForce:
    def test_decoding(self, length, seed):
        chain, scores, paths, totals, _ = case(length, seed)
        assert chain.decode(scores).tolist() == paths[totals.argmax(1)].tolist()

    def test_log_loss(self, length, seed):
        chain, scores, paths, totals, gold = case(length, seed)
        expected = (totals.logsumexp(1) - totals[range(4), gold]).sum()
        assert_same_with_gradients(chain.log_loss(scores, paths[gold]), expected, [scores, chain.weights])

    def test_margin_loss(self, length, seed):
        chain, scores, paths, totals, gold = case(length, seed)
        wrong = (paths[None] != paths[gold][:, None]).sum(2)
        expected = ((totals + 0.7 * wrong).amax(1) - totals[range(4), gold]).sum()
        assert_same_with_gradients(
            chain.margin_loss(scores, paths[gold], 0.7), expected, [scores, chain.weights]
        )


def test_a_long_chain_with_extreme_scores_has_a_finite_loss():
    torch.manual_seed(0)
    scores = (300 * torch.randn(2, 2000, TAGS)).requires_grad_()
    loss = Chain(TAGS, ~np.eye(TAGS + 1, dtype=bool)).log_loss(scores, torch.arange(4000).view(2, -1) % TAGS)
    loss.backward()
    assert loss.isfinite()
    assert scores.grad.sum(2).abs().max() < 1e-4
