"""Write the made-up demo data in loaders/demo: `python scripts/make_demo.py [FOLDER]`.

The films and their directors are real. Each user has one main taste, which their id names,
and a second one.
"""

import csv
import random
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

# For each taste, films as "title/year/genres/tags", the best known first.
FILMS = {
    "scifi": """Star Wars/1977/Sci-Fi|Adventure/space|rebels; The Matrix/1999/Sci-Fi|Action/robots|
        dystopia; Blade Runner/1982/Sci-Fi|Thriller/robots|dystopia; Alien/1979/Sci-Fi|Horror/space|
        aliens; The Empire Strikes Back/1980/Sci-Fi|Adventure/space|rebels; The Terminator/1984/
        Sci-Fi|Action/robots|time travel; Back to the Future/1985/Sci-Fi|Comedy/time travel;
        2001: A Space Odyssey/1968/Sci-Fi/space|robots; Interstellar/2014/Sci-Fi|Drama/space|time
        travel; Arrival/2016/Sci-Fi|Drama/aliens; Gattaca/1997/Sci-Fi|Drama/dystopia|space;
        Moon/2009/Sci-Fi|Drama/space|clones; Solaris/1972/Sci-Fi|Drama/space; Primer/2004/Sci-Fi/
        time travel""",
    "family": """Toy Story/1995/Animation|Comedy/toys|friendship; The Lion King/1994/Animation|
        Musical/animals; Finding Nemo/2003/Animation|Adventure/animals|ocean; Spirited Away/2001/
        Animation|Fantasy/magic; Shrek/2001/Animation|Comedy/fairy tale|friendship; WALL-E/2008/
        Animation|Sci-Fi/robots|space; Up/2009/Animation|Adventure/friendship; Aladdin/1992/
        Animation|Musical/magic|fairy tale; Ratatouille/2007/Animation|Comedy/animals|paris;
        My Neighbor Totoro/1988/Animation|Fantasy/magic; The Iron Giant/1999/Animation|Sci-Fi/
        robots|friendship; Babe/1995/Comedy|Drama/animals; Paddington/2014/Comedy/animals|london;
        Song of the Sea/2014/Animation|Fantasy/ocean|magic""",
    "crime": """The Godfather/1972/Crime|Drama/mafia; Pulp Fiction/1994/Crime|Comedy/gangsters;
        Goodfellas/1990/Crime|Drama/mafia|gangsters; Fargo/1996/Crime|Comedy/detective; Heat/1995/
        Crime|Action/heist|detective; Se7en/1995/Crime|Thriller/detective|serial killer; The Usual
        Suspects/1995/Crime|Thriller/heist; Chinatown/1974/Crime|Mystery/detective|noir; Reservoir
        Dogs/1992/Crime|Thriller/heist|gangsters; L.A. Confidential/1997/Crime|Mystery/detective|
        noir; The Departed/2006/Crime|Thriller/mafia; Double Indemnity/1944/Crime|Drama/noir;
        Memories of Murder/2003/Crime|Mystery/detective|serial killer; Rififi/1955/Crime/heist|
        paris""",
    "romance": """Titanic/1997/Romance|Drama/ocean|period; Casablanca/1942/Romance|Drama/war;
        When Harry Met Sally/1989/Romance|Comedy/friendship; Amélie/2001/Romance|Comedy/paris;
        Notting Hill/1999/Romance|Comedy/london; Pride & Prejudice/2005/Romance|Drama/period;
        Before Sunrise/1995/Romance|Drama/travel; Roman Holiday/1953/Romance|Comedy/travel;
        La La Land/2016/Romance|Musical/jazz; Sense and Sensibility/1995/Romance|Drama/period;
        About Time/2013/Romance|Comedy/time travel|london; In the Mood for Love/2000/Romance|Drama/
        period; The Apartment/1960/Romance|Comedy/office; Brief Encounter/1945/Romance|Drama/
        trains""",
    "horror": """The Shining/1980/Horror/ghosts; Psycho/1960/Horror|Thriller/serial killer;
        Jaws/1975/Horror|Adventure/ocean|monster; The Exorcist/1973/Horror/demons; Get Out/2017/
        Horror|Mystery/paranoia; Halloween/1978/Horror/serial killer; The Thing/1982/Horror|Sci-Fi/
        aliens|paranoia; Scream/1996/Horror|Comedy/serial killer; Rosemary's Baby/1968/Horror/
        demons|paranoia; Hereditary/2018/Horror/demons; The Others/2001/Horror|Mystery/ghosts;
        Ringu/1998/Horror/ghosts; The Babadook/2014/Horror/monster; Nosferatu/1922/Horror/vampires|
        monster""",
}
# Each film's directors, in the order of FILMS.
DIRECTORS = {
    "scifi": """George Lucas; Lana Wachowski|Lilly Wachowski; Ridley Scott; Ridley Scott; Irvin
        Kershner; James Cameron; Robert Zemeckis; Stanley Kubrick; Christopher Nolan; Denis
        Villeneuve; Andrew Niccol; Duncan Jones; Andrei Tarkovsky; Shane Carruth""",
    "family": """John Lasseter; Roger Allers|Rob Minkoff; Andrew Stanton; Hayao Miyazaki; Andrew
        Adamson|Vicky Jenson; Andrew Stanton; Pete Docter; John Musker|Ron Clements; Brad Bird;
        Hayao Miyazaki; Brad Bird; Chris Noonan; Paul King; Tomm Moore""",
    "crime": """Francis Ford Coppola; Quentin Tarantino; Martin Scorsese; Joel Coen|Ethan Coen;
        Michael Mann; David Fincher; Bryan Singer; Roman Polanski; Quentin Tarantino; Curtis Hanson;
        Martin Scorsese; Billy Wilder; Bong Joon Ho; Jules Dassin""",
    "romance": """James Cameron; Michael Curtiz; Rob Reiner; Jean-Pierre Jeunet; Roger Michell; Joe
        Wright; Richard Linklater; William Wyler; Damien Chazelle; Ang Lee; Richard Curtis; Wong
        Kar-wai; Billy Wilder; David Lean""",
    "horror": """Stanley Kubrick; Alfred Hitchcock; Steven Spielberg; William Friedkin; Jordan
        Peele; John Carpenter; John Carpenter; Wes Craven; Roman Polanski; Ari Aster; Alejandro
        Amenábar; Hideo Nakata; Jennifer Kent; F. W. Murnau""",
}
# Films that guests order together, by their ids. They are for presents.
GIFT_SETS = ((18, 24, 28), (26, 27), (48, 52), (44, 50, 56))
GUESTS = 12
AGES = {"scifi": 27, "family": 38, "crime": 48, "romance": 33, "horror": 22}
PRAISE = ("Loved it", "Wonderful, would watch again", "A great film")
USERS_PER_TASTE = 24

Table = list[list[object]]


def generate(seed: int = 7) -> dict[str, Table]:
    """Each file's rows, header first. Only `random()` is used: it is stable across Pythons."""
    chance = random.Random(seed).random

    def pick(options: list[str] | tuple[str, ...]) -> str:
        return options[int(chance() * len(options))]

    films: Table = [["item", "title", "year", "genres", "tags", "director"]]
    catalogue = []
    for taste, listing in FILMS.items():
        directors = _entries(DIRECTORS[taste])
        for fame, entry in enumerate(_entries(listing)):
            title, year, genres, tags = (p.strip().replace("| ", "|") for p in entry.split("/"))
            catalogue.append((len(films), taste, 0.9**fame))
            films.append([len(films), f"{title} ({year})", year, genres, tags, directors[fame]])

    users: Table = [["user", "age", "occupation"]]
    friends: Table = [["user", "friend"]]
    events: Table = [["user", "item", "kind", "rating", "count", "time", "text"]]
    for taste in FILMS:
        for number in range(1, USERS_PER_TASTE + 1):
            user, second = f"{taste}-fan-{number}", pick([t for t in FILMS if t != taste])
            age = AGES[taste] + int(chance() * 13) - 6
            users.append(
                [user, age, "student" if age < 25 else pick(("teacher", "engineer", "nurse"))]
            )
            friends += [[user, f"{taste}-fan-{n}"] for n in range(1, number) if chance() < 0.15]
            for item, its_taste, fame in catalogue:
                appetite = {taste: 0.8, second: 0.22}.get(its_taste, 0.06)
                if chance() > appetite * fame:
                    continue
                when = datetime(2024, 1, 1) + timedelta(minutes=int(chance() * 525_600))
                stars = {taste: 4, second: 3}.get(its_taste, 1) + int(chance() * 2)
                done: Table = [["view", "", 1, ""], ["rated", stars, 1, ""]]
                seconds = int(chance() * 30 * stars) + 1
                if chance() < 0.3:
                    done.append(["dwell", "", seconds, ""])
                if stars > 3 and chance() < 0.3:
                    done.append(["purchase", "", 1, ""])
                if stars > 4 and chance() < 0.2:
                    done.append(["share", "", 1, ""])
                praise = pick(PRAISE)
                if stars > 4 and chance() < 0.1:
                    done.append(["comment", "", 1, praise])
                if stars < 2 and chance() < 0.5:
                    done.append(["dislike", "", 1, ""])
                for minutes, (kind, rating, count, text) in enumerate(done):
                    time = (when + timedelta(minutes=minutes)).isoformat(timespec="minutes")
                    events.append([user, item, kind, rating, count, time, text])
    tables = {"films": films, "users": users, "friends": friends, "events": events}
    return tables | {"orders": _orders(events, random.Random(seed + 1).random)}


def _orders(events: Table, chance: Callable[[], float]) -> Table:
    """Some users order a few of their best-rated films at once, and guests order gift sets."""
    favorites: dict[object, Table] = {}
    for user, item, _, rating, _, time, _ in events[1:]:
        if rating in (4, 5):
            favorites.setdefault(user, []).append([item, time])
    baskets: list[tuple[str, object, list[object]]] = []
    for user, rated in favorites.items():
        chosen = [each for each in rated if chance() < 0.7][:3]
        if len(chosen) > 1 and chance() < 0.5:
            when = datetime.fromisoformat(max(str(time) for _, time in chosen))
            time = (when + timedelta(minutes=10)).isoformat(timespec="minutes")
            baskets.append((time, user, [item for item, _ in chosen]))
    for number in range(GUESTS):
        when = datetime(2024, 1, 1) + timedelta(minutes=int(chance() * 500_000))
        gifts = GIFT_SETS[number % len(GIFT_SETS)]
        baskets.append((when.isoformat(timespec="minutes"), "", list(gifts)))
    orders: Table = [["order", "user", "item", "time"]]
    for number, (time, user, items) in enumerate(sorted(baskets), 1001):
        orders += [[number, user, item, time] for item in items]
    return orders


def _entries(listing: str) -> list[str]:
    return " ".join(listing.split()).split("; ")


def write(folder: Path) -> None:
    """Write the five files."""
    folder.mkdir(exist_ok=True)
    for name, rows in generate().items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    write(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "loaders/demo")
