import json

from tests.ask.conftest import activity


def test_assets_that_share_a_name_are_added_up(home, mine):
    """Ghostfolio gives a free-text asset a new symbol at each purchase."""
    rows = [
        activity("2024-05-02", "BUY", f"GF_{n}", 1, price, dataSource="MANUAL") for n, price in enumerate((900, 100))
    ]
    profiles = [{"symbol": row["symbol"], "name": "Krugerrand"} for row in rows]
    home.write("mine.json", json.dumps({"activities": rows, "assetProfiles": profiles}))
    with mine() as agent:
        assert "Krugerrand: 2 shares, worth $1,000.00, a weight of 100.0%." in agent.ask("What do I hold?").text
        assert "is 2 shares, worth $1,000.00." in agent.ask("Do I hold Krugerrand?").text
        assert "Krugerrand has a weight of 100.0%." in agent.ask("Am I concentrated?").text
        assert "since the start: $1,000.00." in agent.ask("What did I pay for Krugerrand?").text


def test_a_tiny_price_and_a_fee_written_as_a_price_are_not_zero(home, mine):
    rows = [
        activity("2024-05-02", "BUY", "Token", 10**6, 0.0000123, dataSource="MANUAL"),
        activity("2024-05-02", "FEE", "Custody", 1, 49),
    ]
    home.write("mine.json", json.dumps({"activities": rows}))
    with mine() as agent:
        assert agent.ask("What is the price of Token?").text.startswith("The price of Token is $0.00001230.")
        assert agent.ask("What fees did I pay?").text.startswith("Fees since the start: $49.00.")
        assert "There is no rate" in agent.ask("EUR to USD on 1980-01-02?").warnings[0]


def test_a_models_answer_with_no_tool_behind_it_says_so(home, mine, model):
    home.configure(models=model.settings)
    model.turns = [{"answer": ["Your portfolio is well diversified."]}]
    with mine() as agent:
        assert "does not rest on the figures" in agent.ask("Am I diversified?").warnings[0]
