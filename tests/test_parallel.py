from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import ThreadpoolController

from whichroom.parallel import one_blas_thread


def blas_threads():
    return [each["num_threads"] for each in ThreadpoolController().select(user_api="blas").info()]


def test_whichever_thread_leaves_last_lifts_the_limit():
    before = blas_threads()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        for first, last in ((one, other), (other, one), (one, other)):
            first.submit(one_blas_thread.__enter__).result()
            last.submit(one_blas_thread.__enter__).result()
            first.submit(one_blas_thread.__exit__).result()
            assert min(blas_threads(), default=1) == 1
            last.submit(one_blas_thread.__exit__).result()
            assert blas_threads() == before
