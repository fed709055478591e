import { debian } from "./debian.ts";

const packages = new Map(
  ["cinder", "manila"].map((name) => [
    `python3-${name}`,
    `/usr/lib/python3/dist-packages/${name}/__init__.py`,
  ]),
);

const advice = `The storage lab needs Debian 12, and root or sudo without a password for:
  apt-get install --no-install-recommends ${[...packages.keys()].join(" ")}`;

export const installStorageServices = () => debian(advice).installMissing(packages);
