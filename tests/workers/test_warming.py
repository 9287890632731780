from subprocess import PIPE

from dimred_core.workers.pool import start_python

# The real module, with a compile that only says what its standard input is, and never ends.
WARM_UP = """
import os, runpy, sys, time, types

def warm_up():
    print(os.path.samestat(os.fstat(0), os.stat(os.devnull)), flush=True)
    time.sleep(600)

sys.modules["dimred_core.methods.umap"] = types.SimpleNamespace(warm_up=warm_up)
runpy.run_module("dimred_core.workers.warming", run_name="__main__")
"""


def test_the_warm_up_leaves_with_its_parent_without_waiting_on_standard_input():
    with start_python("-c", WARM_UP, stdin=PIPE, stdout=PIPE) as process:
        try:
            assert process.stdout.readline().strip() == b"True"
            assert process.poll() is None
            process.stdin.close()
            assert process.wait(60) == 0
        finally:
            process.kill()
