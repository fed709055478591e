import { z } from "zod";
import { setting } from "./flags.ts";
import { numeric, text, toggle } from "./values.ts";

export const cloudSettings = {
  cloud: setting(
    "--cloud <name>",
    "fill Hypervisors from this cloud of clouds.yaml, or from OS_* variables with envvars",
    text.optional(),
  ),
  cloudPollSeconds: setting(
    "--cloud-poll-seconds <n>",
    "how often the cloud is asked for changes",
    numeric(z.number().min(0.05).max(3600)).prefault(2),
  ),
  cloudSweepSeconds: setting(
    "--cloud-sweep-seconds <n>",
    "how often all of the cloud is read again",
    numeric(z.number().min(1).max(604_800)).prefault(600),
  ),
  cloudStaleSeconds: setting(
    "--cloud-stale-seconds <n>",
    "how old the cloud's data may get before its hosts are stale",
    numeric(z.number().min(1)).prefault(30),
  ),
  poolPollSeconds: setting(
    "--pool-poll-seconds <n>",
    "how often --cloud is asked for storage pools that no Datasource lists",
    numeric(z.number().min(0.05).max(3600)).prefault(30),
  ),
  poolGraceSeconds: setting(
    "--pool-grace-seconds <n>",
    "how long a volume or share may take to show in its pool's figures",
    numeric(z.number().min(0).max(86_400)).prefault(120),
  ),
  poolStaleSeconds: setting(
    "--pool-stale-seconds <n>",
    "how old a pool's figures may get before it is stale",
    numeric(z.number().min(1).max(31_536_000)).prefault(1800),
  ),
  limes: setting("--limes", "reserve the commitments that the cloud's Limes has", toggle()),
  limesSeconds: setting(
    "--limes-seconds <n>",
    "how long after one read of Limes the next begins",
    numeric(z.number().min(0.1).max(86_400)).prefault(300),
  ),
};

export const moveSettings = {
  allowMoves: setting("--allow-moves", "let Berth migrate VMs, and write to OpenStack", toggle()),
  maxMoves: setting(
    "--max-moves <n>",
    "how many VMs may be moving at once",
    numeric(z.int().min(1).max(1000)).prefault(10),
  ),
  maxMovesPerHost: setting(
    "--max-moves-per-host <n>",
    "how many VMs may be leaving or reaching one host at once",
    numeric(z.int().min(1).max(100)).prefault(2),
  ),
  moveAttempts: setting(
    "--move-attempts <n>",
    "how often a move is tried",
    numeric(z.int().min(1).max(20)).prefault(3),
  ),
  moveSeconds: setting(
    "--move-seconds <n>",
    "how long a migration may run, and how long a move waits for a busy VM or for room",
    numeric(z.number().min(1).max(604_800)).prefault(3600),
  ),
  disableDeschedulerDryRun: setting(
    "--deschedule",
    "move the VMs that detectors find, in place of a dry run",
    toggle(),
  ),
  detectSeconds: setting(
    "--detect-seconds <n>",
    "how often the detector pipelines run",
    numeric(z.number().min(0.05).max(86_400)).prefault(60),
  ),
  deschedulingSeconds: setting(
    "--descheduling-seconds <n>",
    "how long a Descheduling is kept once it has ended, and its VM left in peace",
    numeric(z.number().min(1)).prefault(86_400),
  ),
};
