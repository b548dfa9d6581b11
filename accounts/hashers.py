"""Password hashing whose memory is bounded, however many requests are in flight."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from django.contrib.auth.hashers import Argon2PasswordHasher

AT_ONCE = 2


@cache
def _hashing_threads(process_id: int) -> ThreadPoolExecutor:
    """Threads of their own rather than a semaphore: malloc keeps what each thread has freed.

    They do not survive a fork, so each process has its own.
    """
    return ThreadPoolExecutor(AT_ONCE, "hashing")


class Argon2Hasher(Argon2PasswordHasher):
    """OWASP's recommended cost. Django's takes 100 MB for each sign-in under way."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1

    def encode(self, password: str, salt: str) -> str:
        return _hashing_threads(os.getpid()).submit(super().encode, password, salt).result()

    def verify(self, password: str, encoded: str) -> bool:
        return _hashing_threads(os.getpid()).submit(super().verify, password, encoded).result()
