"""Write the simulated showers of the binning tutorial.

python -m scripts.make_example_showers
"""

from Orange.data import table_to_frame

from orangecontrib.separation import simulate_showers

from .make_tutorials import FOLDER

if __name__ == "__main__":
    frame = table_to_frame(simulate_showers(8000, seed=5), include_metas=True)
    # The prefixes tell the File widget which column is the target, and which a meta.
    marked = frame.astype({"zenith": float}).rename(
        columns={"class": "cD#class", "zenith": "mC#zenith"}
    )
    path = FOLDER / "simulated-showers.csv"
    marked.to_csv(path, index=False, float_format="%.4g", lineterminator="\n")
    print(path)
