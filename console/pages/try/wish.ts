import { listIn } from "../../ui/format.ts";

/** The form's fields, which are also the page's query. */
export const blankWish = {
  ...{ cpu: "", memory: "", zone: "", project: "", cells: "", traits: "" },
  ...{ pipeline: "", without: "" },
};
export type Wish = Readonly<typeof blankWish>;

/** The VM as the API takes it. The server judges the values, and names what is wrong. */
export function vmOf({ cpu, memory, zone, project, cells, traits, pipeline }: Wish) {
  return {
    // The console writes 16 GiB, so it reads that too.
    resources: { cpu: cpu.trim(), memory: memory.replaceAll(" ", "").replace(/iB$/, "i") },
    zone: zone.trim() || undefined,
    project: project.trim() || undefined,
    cells: cells ? Number(cells) : undefined,
    requiredTraits: listIn(traits),
    pipeline: pipeline || undefined,
  };
}
