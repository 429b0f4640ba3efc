"""Scans of made-up collections."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.features.words import words
from outsift.core.scan import collection, similarity
from outsift.core.scan.highlight import phrase_spans
from outsift.core.scan.result import NONE, DocumentType, ScanError, ScanMethod, ScanSettings
from outsift.core.scan.scan import scan

ENGLISH = {
    "energy": "oil barrel pipeline refinery crude drilling gas fuel tanker petroleum diesel offshore rig reserves",
    "sport": "goal match striker league coach stadium referee football penalty tournament team fans cup keeper",
    "health": "patient doctor hospital vaccine surgery nurse clinic therapy disease symptom drug virus fever dose",
    "music": "violin symphony orchestra melody concerto piano choir sonata opera composer cello flute tempo chord",
}
GERMAN = {
    "Energie": "Öl Erdgas Pipeline Raffinerie Bohrung Kraftwerk Strom Tanker Diesel Kohle Windrad Heizöl Netz Benzin",
    "Sport": "Tor Spiel Stürmer Liga Trainer Stadion Schiedsrichter Fußball Elfmeter Turnier Verein Fans Pokal Sieg",
    "Medizin": "Patient Arzt Klinik Impfung Operation Pflege Therapie Krankheit Fieber Virus Arznei Praxis Herz Blut",
    "Musik": "Geige Sinfonie Orchester Melodie Konzert Klavier Chor Sonate Oper Komponist Cello Flöte Takt Akkord",
}
CHINESE = {
    "财经": "基金 股票 银行 利率 投资 分红 期货 债券 收益 上市 证券 贷款 汇率 资本",
    "体育": "足球 比赛 教练 冠军 球员 联赛 进球 篮球 裁判 球迷 决赛 主场 前锋 赛季",
    "教育": "高考 考生 大学 招生 老师 课程 录取 考试 学校 留学 作文 毕业 志愿 复习",
    "音乐": "钢琴 交响 乐团 旋律 歌剧 合唱 提琴 演奏 乐章 指挥 歌手 唱片 节奏 音符",
}


def made_up(topics=ENGLISH, size=40, length=6, between=" "):
    """Texts and folders from all topics but the last, and two texts of that one."""
    rng = np.random.default_rng(0)
    *filed, stranger = topics

    def text(topic):
        return between.join(rng.choice(topics[topic].split(), length, replace=False))

    folders = [topic for topic in filed for _ in range(size)]
    return [text(topic) for topic in folders], folders, [text(stranger), text(stranger)]


def flagged(result, kind):
    return np.flatnonzero(result.type == kind).tolist()


@pytest.mark.parametrize(("topics", "between"), [(ENGLISH, " and the "), (GERMAN, " und "), (CHINESE, "的")])
@pytest.mark.parametrize("size", [25, 100])
def test_both_types_are_found_and_explained(topics, between, size):
    texts, folders, strangers = made_up(topics, size, between=between)
    first, second, *_ = topics
    folders[0] = second
    result = scan(texts + strangers, [*folders, first, second])
    named = result.folder_names.index
    assert flagged(result, DocumentType.M) == [0]
    assert flagged(result, DocumentType.O) == [len(texts), len(texts) + 1]
    assert [folders[example] for example in result.examples[0]] == [first, second]
    assert result.top_folders[0, 0] == result.suggested[0] == named(first)
    assert {folders[near] for near in result.nearest[0]} == {first}
    assert set(result.phrases[0] + result.folder_phrases[named(first)]) <= set(topics[first].split())
    assert [sorted(topic.documents) for topic in result.topics] == [flagged(result, DocumentType.O)]
    assert result.trust[0] < 0.5 < result.trust[1]


def test_type_o_has_no_ceiling():
    texts, folders, _ = made_up(ENGLISH | {"other": ENGLISH["music"]}, size=60)
    result = scan(texts[:204], folders[:180] + ["energy", "sport", "health"] * 8)
    assert flagged(result, DocumentType.O) == list(range(180, 204))


def test_a_clean_collection_has_no_flags():
    texts, folders, _ = made_up()
    result = scan(texts, folders)
    assert not result.type.any()
    assert result.notes == result.folder_findings == []


def test_folders_that_mean_nothing_do_not_condemn_their_documents():
    texts, folders, _ = made_up(size=100)
    result = scan(texts, np.random.default_rng(0).permutation(folders).tolist())
    assert (result.type > 0).mean() < 0.03
    assert "do not tell the folders apart" in result.notes[0]


def test_kjnn_calls_the_share_above_p_star_type_o():
    texts, folders, _ = made_up(size=20)
    folders[0] = "sport"
    result = scan(texts, folders, ScanSettings(ScanMethod.KJNN, p_star=0.8))
    assert len(flagged(result, DocumentType.O)) == 12
    assert result.m_score.argmax() == 0


def test_two_folders():
    texts, folders, _ = made_up()
    assert flagged(scan(texts[:80], ["sport", *folders[1:80]]), DocumentType.M) == [0]


def test_150_folders():
    topics = {f"folder {n}": " ".join(f"{word}{n}" for word in ENGLISH["sport"].split()) for n in range(151)}
    texts, folders, _ = made_up(topics, size=10)
    folders[0] = "folder 77"
    result = scan(texts, folders)
    assert flagged(result, DocumentType.M) == [0]
    assert result.folder_names[result.suggested[0]] == "folder 0"
    assert result.top_folders.shape[1] < 10
    assert result.folder[0] in result.top_folders[0]


@pytest.mark.parametrize("method", ScanMethod)
def test_a_single_folder_gives_type_o_only_and_says_why(method):
    texts, _, strangers = made_up(size=100)
    result = scan([strangers[0], *texts[:100]], ["energy"] * 101, ScanSettings(method))
    assert np.flatnonzero(result.type).tolist() == flagged(result, DocumentType.O) == [0]
    assert (result.suggested == NONE).all()
    assert "Only Type O" in result.notes[0]


def test_copies_do_not_vouch_for_each_other():
    texts, folders, _ = made_up()
    result = scan([texts[0].upper()] + [texts[0]] * 9 + texts, ["sport"] * 10 + folders)
    assert flagged(result, DocumentType.M) == list(range(10))
    assert result.type[10] == DocumentType.NONE


@pytest.mark.parametrize("method", ScanMethod)
def test_empty_documents_blank_folders_and_a_folder_of_one(method):
    texts, folders, strangers = made_up()
    odd = ["", " ?! ", "oil pipeline tanker diesel", strangers[0]]
    result = scan(odd + texts, ["sport", "sport", " ", "music", *folders], ScanSettings(method))
    assert result.type[:4].tolist() == [DocumentType.EMPTY, DocumentType.EMPTY, DocumentType.NONE, DocumentType.NONE]
    assert result.folder[2] == NONE
    assert result.folder_names[result.suggested[2]] == "energy"
    assert result.phrases[:2] == [[], []]
    assert not np.isin(result.nearest, [0, 1]).any()
    assert "music" in result.notes[0]


def test_a_steady_leak_into_one_folder_is_not_taken_for_an_overlap():
    texts, folders, _ = made_up(size=150)
    folders[:25] = ["sport"] * 25
    assert flagged(scan(texts, folders), DocumentType.M) == list(range(25))


def test_two_folders_on_one_topic_are_not_taken_for_a_leak():
    texts, folders, _ = made_up(size=150)
    folders[:50] = ["more energy"] * 50
    folders[60] = "sport"
    result = scan(texts, folders)
    assert flagged(result, DocumentType.M) == [60]
    assert result.folder_names[result.suggested[60]] == "energy"
    [finding] = result.folder_findings
    assert (finding.kind, [result.folder_names[n] for n in finding.folders]) == ("one topic", ["energy", "more energy"])


def test_a_folder_with_two_topics_is_a_finding_about_the_folder():
    texts, folders, _ = made_up(ENGLISH | {"other": ENGLISH["music"]})
    result = scan(texts, [folder.replace("music", "sport") for folder in folders[:145]] + [""] * 15)
    [finding] = result.folder_findings
    assert (finding.kind, result.folder_names[finding.folders[0]]) == ("two topics", "sport")
    assert [sorted(part.documents) for part in finding.parts] == [list(range(40, 80)), list(range(120, 145))]
    assert set(finding.parts[1].phrases) <= set(ENGLISH["music"].split())


@pytest.mark.parametrize("size", [8, 20])
def test_a_document_that_belongs_in_a_small_folder_is_misfiled(size):
    texts, folders, _ = made_up(size=200)
    folders[400] = "sport"
    result = scan(texts[: 401 + size], folders[: 401 + size])
    assert np.flatnonzero(result.type).tolist() == flagged(result, DocumentType.M) == [400]
    assert result.folder_names[result.suggested[400]] == "health"


def test_a_suspect_s_phrases_speak_for_the_suggested_folder_and_not_for_both():
    texts, folders, _ = made_up()
    texts = [f"{text}. Gazette correspondent" if n % 4 == 0 else text for n, text in enumerate(texts)]
    texts[0] = "Gazette correspondent. Gazette correspondent: oil, barrel, tanker, refinery"
    result = scan(texts, ["sport", *folders[1:]])
    assert sorted(result.phrases[0]) == ["barrel", "oil", "refinery", "tanker"]


def test_many_blank_folder_cells_do_not_disturb_the_rest():
    texts, folders, _ = made_up(size=100)
    given_folders = ["sport", *(folder if number % 3 == 0 else "" for number, folder in enumerate(folders[1:], 1))]
    result = scan(texts, given_folders)
    assert flagged(result, DocumentType.M) == [0]
    assert len(flagged(result, DocumentType.O)) < 5
    assert all(result.folder_names[result.suggested[n]] == folders[n] for n in np.flatnonzero(result.folder == NONE))


def test_a_small_folder_among_large_ones_is_not_condemned():
    texts, folders, _ = made_up(size=200)
    folders[:20] = ["sport"] * 20
    result = scan(texts[:405], folders[:405])
    assert flagged(result, DocumentType.M) == list(range(20))
    assert (result.trust[400:] > 0.5).all()


def test_three_documents():
    result = scan(["oil price", "football match", "it is"], ["a", "a", "b"])
    assert not result.type.any()
    assert result.phrases[2] == ["it", "is"]


def test_the_search_by_cells_agrees_with_the_exact_one(monkeypatch):
    texts, folders, _ = made_up(size=200)
    folders[0] = "sport"
    exact = scan(texts, folders)
    monkeypatch.setattr(similarity, "EXACT_UP_TO", 300)
    monkeypatch.setattr(similarity, "_CANDIDATES", 250)
    monkeypatch.setattr(similarity, "_CELL", 50)
    approximate = scan(texts, folders)
    assert approximate.type.tolist() == exact.type.tolist()
    assert (approximate.nearest == exact.nearest).mean() > 0.95


def test_a_very_large_collection_is_read_in_part_and_says_so(monkeypatch):
    monkeypatch.setattr(collection, "_CHARACTERS_IN_ALL", 1000)
    result = scan(["oil " * 500 + "tail", "goal " * 500], ["a", "a"])
    assert "first 500 characters" in result.notes[-1]
    assert result.phrases[0] == ["oil"]


def test_progress_rises_to_one():
    shares = []
    scan(*made_up()[:2], ScanSettings(), lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_what_cannot_be_scanned_is_refused():
    with pytest.raises(ScanError, match="at most 1,000 folders"):
        scan(["oil"] * 1001, [str(number) for number in range(1001)])
    with pytest.raises(ScanError, match="at most 250,000 documents"):
        scan(["oil"] * 250_001, ["a"] * 250_001)
    with pytest.raises(ScanError, match="two different documents"):
        scan(["", "oil"], ["a", "b"])


TEXTS = st.lists(st.sampled_from(["oil", "goal", "the", "7", "基金", "の", "Öl", "!", "\n"]), max_size=5).map(" ".join)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(TEXTS, st.sampled_from(["a", "a", "b", "b", "c", ""])), max_size=40),
    st.builds(ScanSettings, method=st.sampled_from(ScanMethod), k=st.integers(1, 50), j=st.integers(1, 50)),
)
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # other tests' garbage may be collected here
def test_any_collection_gives_a_result_that_keeps_its_promises(documents, scan_settings):
    texts, folders = zip(("1 2", "a"), ("of it", "b"), *documents, strict=True)
    result = scan(texts, folders, scan_settings)
    for scores in (result.m_score, result.o_score, result.confidence, result.trust, result.top_folder_scores):
        assert len(scores) == len(texts)
        assert ((scores >= 0) & (scores <= 1)).all()
    for kind, scores in ((DocumentType.M, result.m_score), (DocumentType.O, result.o_score)):
        assert scores[result.type == kind].min(initial=2) > scores[result.type == DocumentType.NONE].max(initial=0)
    for document, text in enumerate(texts):
        assert (result.type[document] == DocumentType.EMPTY) == (not words(text)) == (not result.phrases[document])
        assert all(phrase_spans(text, [phrase]) for phrase in result.phrases[document])
        assert document not in result.nearest[document]
        if result.type[document] == DocumentType.M:
            assert NONE != result.suggested[document] != result.folder[document] != NONE
