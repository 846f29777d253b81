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


def test_each_line_is_labelled_at_its_end_and_labels_keep_apart():
    lines = [Line(name, "fund", [0, end]) for name, end in (("Low", 0), ("Top", 100), ("Next", 99))]
    low, top, near = time_chart("", [date(2024, 6, 3), date(2024, 6, 4)], lines, str).labels
    assert [(each.name, each.value, each.y) for each in (low, top)] == [("Low", "0", 100), ("Top", "100", 0)]
    assert near.end == 1
    assert near.y >= 14
