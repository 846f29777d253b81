from datetime import date, timedelta

from paperfund.site.charts import Line, time_chart


def test_a_long_history_is_thinned_without_losing_its_peak_or_its_trough():
    values = [float(number % 7) for number in range(5000)]
    values[1234], values[4321] = 100.0, -100.0
    days = [date(2005, 1, 1) + timedelta(days=number) for number in range(len(values))]
    chart = time_chart("", days, [Line("Fund", "fund", values)], lambda value: f"{value:.1f}")
    heights = [float(point.partition(",")[2]) for point in chart.lines[0][1].split()]
    assert len(heights) <= 522
    assert min(heights) == 0
    assert max(heights) == 100
    assert [label for _, label in chart.y_ticks] == ["-100", "-50", "0", "50", "100"]
