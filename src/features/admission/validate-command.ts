import type { Command } from "commander";
import type { Admit } from "../../core/resources/admission.ts";
import { countOf } from "../../core/text.ts";
import {
  collect,
  exitCodes,
  newCommand,
  type OutputOptions,
  show,
} from "../../runtime/cli/command.ts";
import {
  type Located,
  locate,
  type ManifestOptions,
  readManifests,
  reportLocated,
  withManifestOptions,
} from "../../runtime/cli/manifests.ts";
import { styled } from "../../runtime/cli/terminal.ts";

type Options = OutputOptions & ManifestOptions & Readonly<{ plugin?: readonly string[] }>;

export function validateCommand(
  admitWith: (plugins: readonly string[]) => Promise<Admit>,
): Command {
  const command = newCommand(
    "validate",
    "check manifests as the server would, without one",
    "berth validate -f examples/",
  );
  return withManifestOptions(command)
    .option("--plugin <file>", "also know the steps of this module", collect)
    .action(async (options: Options) => {
      const admit = await admitWith(options.plugin ?? []);
      const { manifests, problems } = await readManifests(options);
      const warnings: Located[] = [];
      for (const manifest of manifests) {
        const admitted = admit(manifest.value);
        if (!admitted.ok) problems.push(...admitted.problems.map((it) => locate(manifest, it)));
        warnings.push(...admitted.warnings.map((it) => locate(manifest, it)));
      }
      const valid = problems.length === 0;
      if (options.output === "table") reportLocated(problems, warnings);
      show(options, { valid, objects: manifests.length, problems, warnings }, () =>
        valid ? [[styled("green", "valid"), `: ${countOf(manifests.length, "object")}`]] : [],
      );
      if (!valid) process.exitCode = exitCodes.refused;
    });
}
