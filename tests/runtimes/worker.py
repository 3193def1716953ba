"""Runs jobs, one JSON line each, inside a runtime's environment.

Runtimes crash on bad models, so each job gets a fork of this process.
"""

import importlib
import json
import os
import resource
import signal
import sys
import tempfile

TIME_LIMIT = 120


def attempt(driver, job):
    stage, only_load = "reject", job["options"].pop("only_load", False)
    try:
        steps = getattr(driver, job["task"])(job["model"], job["sample"], **job["options"])
        next(steps)  # Each driver yields once after loading, and then yields its result.
        stage = "late"
        return {"outcome": "ok", "result": only_load or next(steps)}
    except Exception as error:
        return {"outcome": stage, "error": f"{type(error).__name__}: {error}"}


def in_fork(driver, job):
    with tempfile.TemporaryFile("w+") as reply, tempfile.TemporaryFile() as log:
        if not (child := os.fork()):
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
            signal.alarm(TIME_LIMIT)
            print(json.dumps(attempt(driver, job), default=repr), file=reply, flush=True)
            os._exit(0)
        os.waitpid(child, 0)
        reply.seek(0)
        log.seek(0)
        logged = log.read().decode(errors="replace")[-2000:]
        crash = {"outcome": "crash", "error": logged}
        return json.dumps(json.loads(reply.read() or json.dumps(crash)) | {"log": logged})


def main():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    driver = importlib.import_module("drive_" + sys.argv[1].split("-")[0])
    for line in sys.stdin:
        print(in_fork(driver, json.loads(line)), flush=True)


if __name__ == "__main__":
    main()
