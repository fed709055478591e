import { type Command, Option } from "commander";
import { journalMigrations } from "../adapters/journal/schema.ts";
import { backUp } from "../adapters/sqlite/backup.ts";
import { type BackupManifest, databaseNames } from "../adapters/sqlite/backup-manifest.ts";
import { restore } from "../adapters/sqlite/restore.ts";
import { storeMigrations } from "../adapters/store/sqlite-store.ts";
import { formatBytes } from "../core/quantity.ts";
import { newCommand, type OutputOptions, show } from "../runtime/cli/command.ts";
import { version } from "../runtime/version.ts";
import { configOption, readSettings } from "./settings/sources.ts";

type Options = OutputOptions & Readonly<{ data?: string; config?: string }>;

/** These work on the folder and not through the API, which never returns a Secret's data. */
function onDataFolder(command: Command): Command {
  return command
    .addOption(new Option("--data <dir>", "the data folder, as for serve (env: BERTH_DATA)"))
    .addOption(configOption("the server's settings, to find the data folder in"));
}

const dataFolderOf = ({ data, config }: Options) =>
  readSettings({ data, config }, { BERTH_DATA: process.env.BERTH_DATA }).data;

const elsewhere = {
  "journal.db": "The folder has no journal. Back up its PostgreSQL database too, with pg_dump.",
  "store.db": "The folder has no resources. They are in Kubernetes, and part of its backup.",
};

const contentsOf = ({ databases }: BackupManifest) =>
  databases.map(({ name, bytes }) => `${name} (${formatBytes(bytes)})`).join(" and ");

export function backupCommand(): Command {
  const summary = "copy the data folder of a running or a stopped server";
  return onDataFolder(newCommand("backup", summary, "berth backup ./monday --data ./berth-data"))
    .argument("<folder>", "a new or empty folder for the backup")
    .action(async (backup: string, options: Options) => {
      const data = dataFolderOf(options);
      const manifest = await backUp(data, backup, version);
      const lacking = databaseNames.filter(
        (it) => !manifest.databases.some(({ name }) => name === it),
      );
      show(options, { backup, data, ...manifest }, () => [
        `Backed up ${contentsOf(manifest)} from ${data} to ${backup}.`,
        ...lacking.map((name) => elsewhere[name]),
      ]);
    });
}

export function restoreCommand(): Command {
  const summary = "check a backup, and make a data folder from it";
  return onDataFolder(newCommand("restore", summary, "berth restore ./monday --data ./berth-data"))
    .argument("<folder>", "what berth backup wrote")
    .action(async (backup: string, options: Options) => {
      const data = dataFolderOf(options);
      const manifest = await restore(backup, data, {
        "store.db": storeMigrations.length,
        "journal.db": journalMigrations("integer").length,
      });
      show(options, { backup, data, ...manifest }, () => [
        `Restored ${contentsOf(manifest)} into ${data}, as of ${manifest.takenAt}.`,
      ]);
    });
}
