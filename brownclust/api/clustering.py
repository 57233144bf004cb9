"""The calls that make clusters."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from brownclust.api.clusters import Clusters
from brownclust.classes.clustering import Clustering
from brownclust.clustering import pipeline
from brownclust.compat.mkcls import mkcls as run_mkcls
from brownclust.compat.wcluster import wcluster as run_wcluster

Arguments = ParamSpec("Arguments")


def _public(function: Callable[Arguments, Clustering]) -> Callable[Arguments, Clusters]:
    """The same call, giving a result that has the methods of `Clusters`."""

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Clusters:
        return Clusters.of(function(*arguments, **keywords))

    call.__module__ = __name__  # Where pickle will look for it
    return call


cluster = _public(pipeline.cluster)
mkcls = _public(run_mkcls)
wcluster = _public(run_wcluster)
