"""Calls an engine's service with a message, as a program in another language would."""

from afs.sdk.transport import finish


def answer(engine, method, request):
    return finish(engine.coroutines.transport.call(method, request))
