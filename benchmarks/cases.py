"""Every row of the table. Each area is a function that yields its cases."""

from dataclasses import replace
from functools import partial
from io import BytesIO
from operator import attrgetter, itemgetter

import inputs
import networkx as nx
import numpy as np
import pandas as pd
import peers
import shapes
from harness import Case, Command, Function, Input, Peer, call
from inputs import as_csv, edge_file, ring, saved, shared, size, social
from peers import in_igraph
from scipy import io

import stratnet as sn
from stratnet.learning.bernoulli import bernoulli_tmfg

TEAM, CLUB, SCHOOL = social(30, 4), social(100, 5), social(300, 5)
FIRM, TOWN, CITY = social(1_500), social(5_000), social(100_000)
SLASHDOT = shared("Slashdot, 82,168 actors", "large/soc-Slashdot0902.txt.gz")
EMAIL = shared("email-Eu-core, 1,005 actors", "large/email-Eu-core.txt.gz")
LOG = inputs.match_log(2_000, 100, 8)
WANTS, WANTS_OPTIONS = sn.Preferences(2, -0.5, 1, 0.5), "--alpha 2 --beta -0.5 --gamma 1 --delta .5"
LINEAR = 13
"""How many times as long ten times the input may take, and still count as about linear."""


def each(work, *givens, **options):
    return [Case(work, given, **options) for given in givens]


def afresh(work):
    """Give the work a copy of its input, which has none of the results that the input keeps."""
    return replace(work, function=lambda given: work.function(replace(given)))


def start():
    yield Case(Command("--help"), seconds=0.3)
    yield Case(Command("demo -o out"), Input("18 actors"))
    yield Case(Command("infer dataset:sampson -o out"), Input("18 actors"), seconds=3)
    wants = "--reciprocity 1.2 --closure 0.1"
    chart = size(10).then(inputs.chart_file)
    for line, given in (
        ("demo", None),
        ("infer dataset:sampson", None),
        ("population dataset:sampson", None),
        (f"stability dataset:sampson {wants}", None),
        (f"form --start dataset:sampson {wants}", None),
        ("what-if dataset:sampson --remove Peter", None),
        ("phases --size 50", None),
        ("matchups FILE", LOG),
        ("balance FILE", chart),
        ("calibrate FILE", LOG),
        ("simulate", None),
        ("patch FILE FILE --agents 100 --rounds 100 --trials 5", GAMES),
        ("sweep FILE", FEW_RUNS.then(inputs.spec_file)),
        ("tmfg FILE", size(50).then(inputs.correlations).then(as_csv, index=True)),
        ("reproduce medici --data FILE", shared("", "paper")),
    ):
        first = replace(given or Input(""), label="first run")
        yield Case(Command(f"{line} -o out", cold=True), first, seconds=15)


def read():
    readers = {
        "edges": Peer("pandas", pd.read_csv),
        "edges.parquet": Peer("pandas", pd.read_parquet),
        "edges.xlsx": Peer("pandas", partial(pd.read_excel, engine="calamine")),
        "matrix": Peer("pandas", partial(pd.read_csv, index_col=0)),
        "nominations": Peer("pandas", pd.read_csv),
        "dl": Peer("igraph", in_igraph("Read_DL")),
        "konect": Peer(
            "NetworkX", partial(nx.read_edgelist, comments="%", create_using=nx.DiGraph)
        ),
        "mtx": Peer("SciPy", io.mmread),
        "pajek": Peer("igraph", in_igraph("Read_Pajek")),
        "graphml": Peer("igraph", in_igraph("Read_GraphML")),
        "gexf": Peer("NetworkX", nx.read_gexf),
        "gml": Peer("igraph", in_igraph("Read_GML")),
    }
    large = {"edges": CITY, "edges.parquet": CITY, "matrix": social(2_500), "mtx": CITY}
    for kind, peer in readers.items():
        for net in (TEAM, large.get(kind, TOWN)):
            yield Case(
                call("read"),
                net.then(saved, inputs.WRITERS[kind], f".{kind}"),
                [peer],
                note=f"`{kind}`",
                check=lambda found, kind=kind: kind.startswith(found.origin.format),
            )
    networkx = Peer("NetworkX", partial(nx.read_edgelist, create_using=nx.DiGraph), faster=5)
    yield Case(call("read"), SLASHDOT, [networkx])
    mail = shared("manufacturing mail, 167 actors", "time/manufacturing_mail.csv.gz")
    yield Case(call("read_waves", window="30d"), mail, check=lambda found: len(found) == 9)
    yield Case(Command("describe FILE"), TEAM.then(edge_file))
    huge = size(10**6, "actors of degree 10").then(inputs.social_ties)
    named = huge.then(lambda ties: ties.apply(inputs.names(10**6).take))
    for note, ties in (("numbered", huge), ("named", named)):
        yield Case(Command("describe FILE"), ties.then(as_csv), note=note, seconds=10, gigabytes=2)
    tables = (size(n).then(inputs.preferences_file) for n in (30, 100_000))
    yield from each(call("read_preferences"), *tables, peers=[Peer("pandas", pd.read_csv)])
    yield from (Case(call(f"datasets.{name}")) for name in ("sampson", "coleman"))
    for name in ("medici", "bank"):
        load = Function(
            lambda at, name=name: getattr(sn.datasets, name)(data=at), f"datasets.{name}"
        )
        yield Case(load, shared("", "paper"))


def convert():
    for net in (TEAM, social(20_000)):
        graph, nx_graph = net.then(inputs.as_igraph), net.then(sn.Network.to_networkx)
        table, matrix = net.then(inputs.edges), net.then(attrgetter("ties"))
        from_table = partial(nx.from_pandas_edgelist, create_using=nx.DiGraph)
        from_matrix = partial(nx.from_scipy_sparse_array, create_using=nx.DiGraph)
        yield Case(call("Network.from_pandas"), table, [Peer("NetworkX", from_table)])
        yield Case(call("Network.from_matrix"), matrix, [Peer("NetworkX", from_matrix)])
        yield Case(call("Network.from_networkx"), nx_graph, [Peer("NetworkX", nx.adjacency_matrix)])
        to_matrix = Peer("igraph", lambda graph: graph.get_adjacency_sparse())
        yield Case(call("Network.from_igraph"), graph, [to_matrix])
        yield Case(call("Network.to_networkx"), net, [Peer("NetworkX", from_matrix, matrix)])
        yield Case(call("Network.pseudonymised"), net)
        yield Case(call("pseudonym_key"), net.then(lambda one: [one, one]))
        yield Case(call("pool"), net.then(lambda one: {"first": one, "second": one}))
        yield Case(afresh(call("describe")), net, [Peer("igraph", peers.describe_igraph, graph)])
        to_csv = Peer("NetworkX", lambda g: nx.write_weighted_edgelist(g, "peer.csv"), nx_graph)
        yield Case(call("write", "ties.csv"), net, [to_csv])
        to_graphml = Peer("igraph", lambda graph: graph.write_graphml("peer.graphml"), graph)
        yield Case(call("write", "ties.graphml"), net, [to_graphml])
        yield Case(Command("convert FILE -o ties.graphml"), net.then(edge_file))


def generate():
    for n in (100, 100_000):
        attachment = Peer("igraph", in_igraph("Barabasi", 4, directed=True))
        yield Case(call("generators.preferential_attachment"), size(n), [attachment])
        small_world = Peer("NetworkX", partial(nx.watts_strogatz_graph, k=8, p=0.3, seed=0))
        yield Case(call("generators.small_world", 2, 0.3), size(n), [small_world])
    for name, most in (("empty", 10**5), ("star", 10**5), ("bipartite", 2000), ("complete", 2000)):
        yield from each(call(f"motifs.{name}"), size(50), size(most))
    yield from each(call("motifs.network", size=50), Input("star", lambda: "star"))
    for n in (50, 10**6):
        yield Case(call("motifs.bounds", "bipartite", n, 0.5))
    for points in (100, 10**6):
        alpha = np.linspace(0, 3, points)
        work = call("motifs.stable", "bipartite", 50, alpha, -alpha)
        yield Case(work, Input(f"{points:,} preferences"))
    yield from each(call("phases"), size(50), size(10**6))
    yield from (Case(Command(f"phases --size {n} -o out")) for n in (50, 10**6))


def infer():
    s50 = shared("s50, 50 actors", "networks").then(
        lambda folder: sn.read(folder / "s50_w1_edges.csv", actors=folder / "s50_w1_nodes.csv")
    )
    exact = call("infer", deviations="all")
    yield Case(exact, s50, seconds=0.5, aside=True)
    yield Case(exact, Input("Coleman, 73 actors", sn.datasets.coleman), seconds=60)
    listing = Peer(
        "NumPy with L-BFGS", peers.enumerated_losses, faster=100, agrees=peers.same_losses
    )
    for density in (0.1, 0.2, 0.3):
        yield Case(
            exact,
            size(20).then(inputs.random_ties, density),
            [listing],
            f"density {density}",
            aside=density != 0.2,
        )
    yield from each(call("infer"), TEAM, SCHOOL, FIRM)
    yield from each(call("infer", same="team", correct=True), TEAM, SCHOOL)
    command = Command("infer FILE -o out")
    yield Case(command, TEAM.then(edge_file))
    hub = Input("a hub of 5,000 actors", partial(shapes.network, "hub", 5_000))
    yield Case(command, hub.then(edge_file), seconds=3)
    yield Case(command, SLASHDOT, seconds=15, gigabytes=2)
    tenth, whole = (
        size(n, "actors of degree 10").then(inputs.social_ties).then(as_csv) for n in (10**5, 10**6)
    )
    yield Case(command, tenth)
    linear = Peer("a tenth of the actors", command, tenth, within=LINEAR)
    yield Case(command, whole, [linear], seconds=120, gigabytes=4)


def population():
    work = call("population")
    converged = partial(Case, converges=True)
    lazega = shared("Lazega's lawyers, 71 actors", "networks").then(
        lambda at: sn.read(at / "lazega_advice_edges.csv", actors=at / "lazega_nodes.csv")
    )
    yield converged(work, Input("Coleman, 73 actors", sn.datasets.coleman), seconds=2)
    yield converged(call("population", same="office"), lazega, seconds=10)
    yield converged(work, SCHOOL)
    for net in (CLUB, SCHOOL):
        undirected = net.then(inputs.edges).then(sn.Network.from_pandas, undirected=True)
        yield converged(work, undirected, note="undirected", aside=True)
    tenth = Peer("a tenth of the actors", work, ring(500), within=LINEAR)
    yield converged(work, ring(5_000), [tenth], seconds=120)
    yield converged(work, EMAIL.then(sn.read), seconds=120)
    net = ring(20_000)
    graph = net.then(inputs.as_igraph)
    ergmx = Peer("ergmx", peers.in_ergmx, graph, faster=50, agrees=peers.same_coefficients)
    yield Case(call("population", shared=True, terms=peers.ERGM), net, [ergmx])
    yield from each(call("goodness_of_fit"), CLUB.then(sn.population), SCHOOL.then(sn.population))
    yield Case(call("compare"), CLUB.then(sn.population).then(lambda fit: [fit, fit]))
    yield Case(Command("population FILE -o out"), CLUB.then(edge_file))
    yield Case(Command("population FILE -o out"), SLASHDOT, seconds=600, gigabytes=4)


def fitted_waves(waves, **options):
    return sn.population(waves=waves, **options)


def waves():
    converged = partial(Case, converges=True)
    glasgow = inputs.waves("Glasgow, 135 actors", "glasgow")
    plain = Function(fitted_waves, "population(waves)")
    by_sex = Function(partial(fitted_waves, same="sex"), "population(waves, same='sex')")
    for work, given, seconds, rsiena in (
        (by_sex, glasgow, 6, 239),
        (plain, inputs.waves("s50, 50 actors", "s50"), 1, 24),
        (by_sex, inputs.waves("Knecht, 25 actors", "knecht"), 1, 5),
    ):
        note = f"one period (RSiena: {rsiena} s of CPU)"
        yield converged(work, given.then(itemgetter(0, 1)), note=note, seconds=seconds)
    for label, name, seconds in (
        ("manufacturing mail, 167 actors", "manufacturing_mail", 10),
        ("college messages, 1,899 actors", "college_messages", 60),
    ):
        log = shared(label, f"time/{name}.csv.gz").then(sn.read)
        yield converged(call("population"), log, note="a log", seconds=seconds)
    fit = glasgow.then(by_sex.function)
    forecast, backtest = (
        Function(lambda fit, name=name: getattr(replace(fit), name)(), f"Population.{name}")
        for name in ("forecast", "backtest")
    )
    yield Case(forecast, fit, note="three waves")
    yield Case(backtest, fit, note="three waves", check=attrgetter("converged"))


def stability():
    def verdicts(stable):
        return lambda found: found.nash is stable and found.pairwise_nash is stable

    yield from each(call("payoff", WANTS), TEAM, CITY)
    yield from each(call("best_response", WANTS), TEAM, TOWN)
    for closure in (-0.3, 0.1):
        motives = {"reciprocity": 0.8, "cycles": 0.3, "closure": closure}
        highs = Peer(
            "HiGHS", partial(peers.milp_gains, **motives), faster=20, agrees=peers.same_gains
        )
        work = call("best_response", sn.Preferences.from_motives(**motives))
        yield Case(
            work,
            size(100).then(inputs.random_ties, 0.07),
            [highs],
            f"closure {closure}",
            aside=closure > 0,
        )
    yield from each(call("stability", WANTS), TEAM, TOWN)
    for net, seconds in ((EMAIL.then(sn.read), 2), (SLASHDOT.then(sn.read), 30)):
        for beta in (-0.5, 0.1):
            work = call("stability", sn.Preferences(2, beta, 1, 0.5))
            yield Case(
                work,
                net,
                note=f"beta {beta}",
                seconds=seconds,
                check=verdicts(False),
                aside=beta > 0,
            )
    for motif, alpha, beta in (("bipartite", 1, -40), ("star", 2, -200)):
        net = Input(f"stable {motif}, 500 actors", partial(sn.motifs.network, motif, 500))
        work = call("stability", sn.Preferences(alpha, beta, 1, 0.5))
        yield Case(work, net, seconds=5, check=verdicts(True), aside=True)
    command = Command(f"stability FILE {WANTS_OPTIONS} -o out")
    yield from each(command, TEAM.then(edge_file), TOWN.then(edge_file))


def formed(net, dynamics="best"):
    wants = sn.Preferences.from_motives(1.2, 0.02, -0.1)
    return sn.form(None, wants, start=net, dynamics=dynamics, quadratic_cost=0.05, rounds=5)


def form():
    for dynamics in ("best", "pairwise"):
        work = Function(partial(formed, dynamics=dynamics), f"form({dynamics=}, rounds=5)")
        yield from each(work, TEAM, FIRM)
    closing = sn.Preferences.from_motives(1.2, 0, 0.1)
    work = Function(
        lambda net: sn.form(None, closing, start=net, quadratic_cost=0.05, rounds=5),
        "form(rounds=5)",
    )
    yield from each(work, TEAM, FIRM, note="closure above 0")
    wants = sn.Preferences.from_motives(0.8, 0, 0.1)
    logit = call("form", wants, noise=0.18, quadratic_cost=0.01, rounds=50)
    yield Case(logit, size(30))
    yield Case(logit, size(1000), note="50 million revisions", seconds=10)
    motives = "--reciprocity 1.2 --cycles 0.02 --closure -0.1 --quadratic-cost 0.05"
    command = Command(f"form --start FILE {motives} --rounds 5 -o out")
    yield from each(command, TEAM.then(edge_file), FIRM.then(edge_file))
    for net in (TEAM, SCHOOL):
        yield Case(call("what_if", cost=1.2, draws=10), net)
        yield Case(Command("what-if FILE --cost 1.2 --draws 10 -o out"), net.then(edge_file))
    for net in (CLUB, SCHOOL):
        yield Case(
            call("what_if", remove=inputs.names(1)[0]), net.then(sn.population), note="a departure"
        )


def tmfg():
    work, random = call("tmfg"), size(2500, "vertices").then(inputs.random_weights)
    yield Case(work, random, [Peer("fast-tmfg", peers.in_fast_tmfg, faster=40)], "random")
    baseline = [Peer("random weights", work, random, within=3)]
    yield Case(work, random.then(np.round), baseline, "0 or 1", aside=True)
    yield Case(
        work, size(2500, "vertices").then(inputs.similarities), baseline, "similarities", aside=True
    )
    for n in (50, 1500):
        matrix = size(n, "vertices, correlations").then(inputs.correlations)
        yield Case(work, matrix, [Peer("fast-tmfg", peers.in_fast_tmfg)])
        yield Case(call("tmfg_graph"), matrix)
        yield Case(
            Command("tmfg FILE -o edges.csv"), matrix.then(round, 6).then(as_csv, index=True)
        )
    coins = Function(lambda performance: bernoulli_tmfg(performance, 1), "bernoulli_tmfg")
    for n in (2500, 10**6):
        spread = size(n, "agents").then(lambda n: inputs.performances(n) / 2)
        yield Case(coins, spread, note="performance spread")
        yield Case(coins, spread.then(np.sign), note="performance 1 or -1")


def simulated(agents):
    return size(agents, "agents, 100 rounds").then(lambda n: sn.simulate(agents=n, rounds=100))


def simulate():
    default, game = Input("2,500 agents, 1,000 rounds"), Input("", lambda: sn.simulate().matchups)
    numpy = Peer("NumPy", peers.in_numpy, game, faster=3)
    mesa = Peer("Mesa", peers.in_mesa, game, faster=150)
    yield Case(call("simulate"), default, [numpy, mesa], seconds=0.4, cores=1)
    for variant in (
        {"rule": "greedy"},
        {"peer_weight": 0},
        {"temperature": 1},
        {"preset": "printed"},
        {"specialisation": 0.5, "direction": 0.5, "drift": 0.01, "patch_every": 100, "ladder": 0.5},
        {"learner": "ucb"},
    ):
        yield Case(call("simulate", **variant), default, seconds=2, cores=1, aside=True)
    for cores in (1, 2):
        yield Case(
            call("simulate", learner="thompson"), default, seconds=6, cores=cores, aside=True
        )
    yield Case(call("simulate", loyalty=1, forgetting=0.05), default, cores=1)
    on_network = Function(lambda net: sn.simulate(network=net, rounds=100), "simulate(rounds=100)")
    yield from each(on_network, TEAM, CITY, note="as `network`")
    yield from each(afresh(call("Simulation.metrics")), *map(simulated, (100, 100_000)))
    yield Case(Command("simulate -o out"), default)
    yield Case(Command("simulate --agents 1000000 --rounds 100 -o out"), seconds=60, gigabytes=4)


def matchups():
    charts = [size(n, "strategies, chart").then(inputs.chart_file) for n in (10, 150)]
    million = inputs.match_log(10**6, 30_000)
    yield from each(call("read_matchups"), *charts, LOG)
    yield Case(call("read_matchups"), million, seconds=10)
    yield from each(Command("matchups FILE -o out"), *charts, million)
    modern = shared("Modern, 151 decks", "matchups/mtg_modern_log.csv.gz")
    yield Case(Command("matchups FILE -o out"), modern, seconds=5)
    yield Case(drawing("trends"), modern.then(sn.read_matchups))


def calibrate():
    command = Command("calibrate FILE -o out")
    yield Case(call("calibrate"), LOG)
    yield Case(command, shared("Yomi, 25,313 games", "matchups/yomi_log.csv.gz"), seconds=10)
    yield Case(command, inputs.match_log(10**6, 30_000), seconds=120)


def balance():
    small, large = (size(n, "strategies").then(inputs.ranked_chart_file) for n in (10, 300))
    log = inputs.match_log(100_000, 3_000, 300)
    yield Case(call("balance"), small)
    yield from each(call("balance"), large, log.then(sn.read_matchups), seconds=5, aside=True)
    yield Case(Command("balance FILE -o out"), large, seconds=5)


def design(levels, trials, **fixed):
    values = np.linspace(0, 1, levels).tolist()
    grid = {"balance": values, "peer_weight": values, "rule": ["greedy", "boltzmann"]}
    spec = {"model": "metagame", "trials": trials, "fixed": fixed, "grid": grid}
    return Input(f"{2 * levels**2 * trials:,} runs of {fixed['agents']:,} agents", lambda: spec)


FEW_RUNS, MANY_RUNS = design(2, 2, agents=100, rounds=50), design(8, 3, agents=100, rounds=50)


GAMES = size(10, "strategies").then(inputs.patched_files)


def patched(games, agents=100):
    return sn.patch(*games, agents=agents, rounds=200, trials=5)


def sweep():
    yield Case(call("sweep"), FEW_RUNS)
    alone = Peer("one core", call("sweep", workers=1), faster=1.8, cores=1)
    yield Case(call("sweep", workers=2), design(5, 10, agents=2500), [alone], seconds=150)
    specs = (runs.then(inputs.spec_file) for runs in (FEW_RUNS, MANY_RUNS))
    yield from each(Command("sweep FILE -o out"), *specs)
    for strategies, options in ((10, "--agents 100 --rounds 100 --trials 5"), (50, "--trials 10")):
        games = size(strategies, "strategies").then(inputs.patched_files)
        yield Case(Command(f"patch FILE FILE {options} -o out"), games)
    for agents in (100, 2500):
        yield Case(Function(partial(patched, agents=agents), f"patch({agents=}, trials=5)"), GAMES)


def report():
    """Each kind of result, small and large: its figures, saved as PNG, and its page."""
    populations = [net.then(sn.population, same="team", kinds="team") for net in (CLUB, SCHOOL)]
    small, large = simulated(100), simulated(5_000)
    results = {
        "fit": (
            [net.then(sn.infer) for net in (TEAM, FIRM)],
            "network preferences leanings triads",
        ),
        "population": (populations, "motives terms differences distribution intervals"),
        "verdict": ([net.then(sn.stability, WANTS) for net in (TEAM, FIRM)], "stability gains"),
        "formation": ([net.then(formed) for net in (TEAM, FIRM)], "history degrees"),
        "what-if": (
            [net.then(sn.what_if, cost=1.2, draws=10) for net in (TEAM, SCHOOL)],
            "what_if agreement totals",
        ),
        "phases": ([size(n).then(sn.phases) for n in (50, 10**6)], "phases regions"),
        "simulation": (
            [small, large],
            "performance skill peer_weight ndcg usage diversity matchups clusters mixing trust",
        ),
        "matchups": (
            [log.then(sn.read_matchups) for log in (LOG, inputs.match_log(100_000, 3_000, 60))],
            "chart equilibrium adjustment tiers",
        ),
        "calibration": (
            [log.then(sn.calibrate) for log in (LOG, inputs.match_log(20_000, 1_000, 60))],
            "forecast backtest parts",
        ),
        "balance": (
            [size(n, "strategies").then(inputs.chart_file).then(sn.balance) for n in (10, 150)],
            "balance",
        ),
        "sweep": ([runs.then(sn.sweep) for runs in (FEW_RUNS, MANY_RUNS)], "sweep heatmap"),
        "patch": (
            [size(n, "strategies").then(inputs.patched_files).then(patched) for n in (10, 150)],
            "patch",
        ),
    }
    for kind, (givens, figures) in results.items():
        yield from each(afresh(call("write_report", "report.html")), *givens, note=kind)
        for name in figures.split():
            yield from each(drawing(name), *givens)
    checks = [net.then(sn.population).then(sn.goodness_of_fit, draws=2) for net in (CLUB, SCHOOL)]
    yield from each(drawing("goodness"), *checks) + each(drawing("degree_fit"), *checks)
    both = (net.then(lambda n: {"before": n, "after": formed(n).network}) for net in (TEAM, SCHOOL))
    yield from each(drawing("layers"), *both)
    fits = (net.then(lambda n: (sn.population(n), sn.infer(n))) for net in (TEAM, CLUB))
    beside = Function(lambda two: sn.plot.beside(*two).savefig(BytesIO()), "plot.beside")
    yield from each(beside, *fits)


def drawing(name):
    return Function(
        lambda result: getattr(sn.plot, name)(result).savefig(BytesIO()), f"plot.{name}"
    )


def reproduce():
    for name in ("medici", "bank"):
        yield Case(
            Command(f"reproduce {name} --data FILE -o out"),
            shared("", "paper"),
            seconds=60,
            aside=True,
        )
    for name in ("motifs", "attachment", "small-world"):
        yield Case(Command(f"reproduce {name} --quick -o out"))
        yield Case(Command(f"reproduce {name} -o out"), seconds=60, aside=True)
    for name in ("matchups", "recovery"):
        yield Case(Command(f"reproduce {name} --quick -o out"))


AREAS = {
    area.__name__: list(area())
    for area in (
        *(start, read, convert, generate, infer, population, waves, stability, form),
        *(tmfg, simulate, matchups, balance, calibrate, sweep, report, reproduce),
    )
}
