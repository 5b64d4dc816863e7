from tests.support.exports import pdf_text
from tests.support.fit_command import fit
from tests.support.plates import GRID, LAYOUT


def test_the_report_shows_the_map_with_names_as_text(tmp_path):
    layout, report = tmp_path / "map.csv", tmp_path / "plate.pdf"
    layout.write_text(LAYOUT.read_text().replace("P09", "*a* #b"))
    words = "--layout", layout, "--model", "4pl", "--exclude", "A2", "--report", report
    assert fit(GRID, *words)[0] == 0
    text = " ".join(pdf_text(report.read_bytes()).split())
    assert "A 1000 1000 × P01 P01 *a* #b *a* #b P17 P17" in text
