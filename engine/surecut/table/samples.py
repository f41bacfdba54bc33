"""The tables that come with Surecut."""

from dataclasses import dataclass
from pathlib import Path

from surecut_resources import FOLDER


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    description: str
    credit: str
    terms: str

    @property
    def path(self) -> Path:
        return FOLDER / "samples" / f"{self.name}.csv.gz"


SAMPLES = (
    Sample(
        "penguins",
        "Penguins",
        "344 penguins of 3 species, with categories and blanks",
        "K. Gorman and Palmer Station LTER; prepared by A. Horst, A. Hill and K. Gorman",
        "CC0 1.0",
    ),
    Sample(
        "banking",
        "Bank messages",
        "2,586 customers' messages on 12 topics, as plain text",
        "I. Casanueva, T. Temčinas, D. Gerz, M. Henderson and I. Vulić, PolyAI; a part of BANKING77, arXiv:2003.04807",
        "CC BY 4.0",
    ),
    Sample(
        "spambase",
        "Spam e-mail",
        "4,601 e-mails, spam or not, by 57 word and character counts",
        "M. Hopkins, E. Reeber, G. Forman and J. Suermondt; UCI Machine Learning Repository, doi:10.24432/C53G6X",
        "CC BY 4.0",
    ),
    Sample(
        "letter",
        "Letter recognition",
        "20,000 printed capitals in 26 classes, by 16 measurements",
        "D. Slate and P. Frey; UCI Machine Learning Repository, doi:10.24432/C5ZP40",
        "CC BY 4.0",
    ),
    Sample(
        "ionosphere",
        "Ionosphere",
        "351 radar returns, good or bad, by 34 measurements",
        "V. Sigillito, S. Wing, L. Hutton and K. Baker; UCI Machine Learning Repository, doi:10.24432/C5W01B",
        "CC BY 4.0",
    ),
)
