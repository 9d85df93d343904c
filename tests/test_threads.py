from concurrent.futures import ThreadPoolExecutor

import stratnet as sn


def test_calls_from_several_threads_give_what_each_gives_alone(tmp_path):
    def analyse(job):
        seed, folder = job
        fit = sn.infer(sn.generators.small_world(12, 2, 0.3, seed=seed), seed=seed)
        run = sn.simulate(agents=50, rounds=20, seed=seed)
        formed = sn.form(20, sn.Preferences(2, -0.1), max_ties=4, seed=seed)
        page = sn.write_report(formed, tmp_path / folder / f"{seed}.html").read_bytes()
        return fit.to_frame().to_csv(), run.to_frame().to_csv(), page

    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(analyse, [(seed, "together") for seed in range(3)]))
    assert together == [analyse((seed, "alone")) for seed in range(3)]
