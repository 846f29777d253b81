"""Small leagues of scripted models."""

from tests.support.desk_server import target
from tests.support.funds import Fund, paperfund

SONNET, HAIKU = "anthropic/claude-sonnet-5-5", "anthropic/claude-haiku-5-5"
DAYS = ("2024-06-03", "2024-06-04", "2024-06-05")


class League(Fund):
    """`desks` gives each member a server of its own. A member that is given a dict has those overrides."""

    def __init__(self, folder, members, prices=None, **sections):
        super().__init__(folder, prices, **sections)
        self.settings["league"] = {}
        self.join(**members)

    def join(self, **members):
        self.configure(
            league={name: m if isinstance(m, dict) else {"models": m.models()} for name, m in members.items()}
        )

    def leave(self, name):
        del self.settings["league"][name]
        self.configure()

    def member(self, name):
        return lambda *words: paperfund(*words, "--fund", self.folder / "league" / name)

    def statuses(self, name):
        return [run["status"] for run in self.member(name)("export").json["runs"]]

    def table(self):
        return {row["name"]: row for row in self("league", "--json").json["members"]}


def buying(desk, ticker, weight=0.1, day=DAYS[0]):
    desk.targets[day] = [target(ticker, weight)]
    return desk
