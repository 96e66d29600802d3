import pytest

from promptvet.english.language import UNKNOWN, identify_language, is_foreign

SENTENCES = {
    "en": "The train leaves at noon, and you should be there with your ticket before it does.",
    "de": "Der Zug fährt um zwölf Uhr ab, und du solltest mit deiner Karte auf dem Bahnsteig sein.",
    "fr": "Le train part à midi, et vous devez être sur le quai avec votre billet pour le prendre.",
    "es": "El tren sale a mediodía, y usted debe estar con su billete, pero hay muy poco tiempo.",
    "pt": "O trem sai ao meio-dia, e você deve estar lá com o seu bilhete, mas não há muito tempo.",
    "pl": "Pociąg odjeżdża w południe i musisz być na peronie, bo nie można się spóźnić.",
    "ru": "Поезд уходит в полдень, и вы должны быть там, если только это очень нужно.",
    "uk": "Потяг рушає опівдні, і ви маєте бути там, якщо це дуже потрібно.",
    "hi": "ट्रेन दोपहर में जाती है और आप को टिकट के साथ वहाँ होना है।",
    "fa": "قطار ظهر حرکت می کند و شما باید با بلیت خود در ایستگاه باشید.",
    "ja": "電車は正午に出発しますので、切符を持って来てください。",
    "zh": "火车中午出发，请带上你的车票。",
    "ko": "기차는 정오에 출발하니 표를 가져오세요.",
    "ta": "ரயில் நண்பகலில் புறப்படும்.",
}


@pytest.mark.parametrize(("code", "sentence"), SENTENCES.items())
def test_a_sentence_is_known_by_its_script_and_frequent_words(code, sentence):
    found, confidence = identify_language(sentence)
    assert found == code
    assert confidence >= 0.6
    assert is_foreign(sentence.lower()) == (code != "en")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12 + 30 = 42",
        "Kubernetes, Terraform, Grafana, Prometheus",
        "Rio de Janeiro, Los Angeles, Las Vegas, Paris, Berlin, Tokyo, Oslo, Lima",
        f"{SENTENCES['en']} {SENTENCES['de']}",
        f"{SENTENCES['en']} {SENTENCES['ru']}",
        # Danish and Norwegian alike.
        "Jeg har en hund, og det er ikke min kat.",
    ],
)
def test_names_mixtures_and_close_relatives_give_no_confident_answer(text):
    assert identify_language(text)[1] < 0.6


def test_a_language_that_is_not_on_offer_is_not_taken_for_one_that_is():
    assert identify_language(SENTENCES["de"], among={"en", "nl"}) == (UNKNOWN, 0)


@pytest.mark.parametrize(
    "text",
    [
        "use os and var in bin scripts",
        "mention the café, its crème brûlée and the piñata",
        "greet the user with こんにちは and then ask what they need",
    ],
)
def test_borrowed_words_leave_a_passage_english(text):
    assert not is_foreign(text)
