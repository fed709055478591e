import { useMemo } from "react";
import { useFleet } from "../../api/fleet.ts";
import { useStatus } from "../../api/queries.ts";
import { useDraft } from "../../ui/draft.ts";
import { Field, Form, Select } from "../../ui/fields.tsx";
import type { Wish } from "./wish.ts";

export function WishForm({ wish, onSubmit }: Readonly<{ wish: Wish; onSubmit(wish: Wish): void }>) {
  const [draft, setDraft] = useDraft(wish);
  const hosts = useFleet("nova").data?.hosts;
  const zones = useMemo(
    () => [...new Set(hosts?.map(({ zone }) => zone ?? ""))].filter(Boolean),
    [hosts],
  );
  const pipelines = useStatus().data?.domains.find(({ name }) => name === "nova")?.pipelines ?? [];
  const bound = (name: keyof Wish) => ({
    value: draft[name],
    onChange: (value: string) => setDraft({ ...draft, [name]: value }),
  });
  return (
    <Form className="card stack" onSubmit={() => onSubmit(draft)}>
      <h2>The VM</h2>
      <div className="pair">
        <Field label="CPUs" type="number" min={1} required {...bound("cpu")} />
        <Field label="Memory" required {...bound("memory")} />
        <Field label="Zone" placeholder="Any" suggestions={zones} {...bound("zone")} />
        <Field label="NUMA cells" type="number" min={1} placeholder="None" {...bound("cells")} />
      </div>
      <Field label="Project" hint="It may use that project's reservations." {...bound("project")} />
      <Field label="Required traits" {...bound("traits")} />
      <Select
        label="Pipeline"
        options={pipelines.map(({ name }) => [name, name])}
        {...bound("pipeline")}
        value={draft.pipeline || "pack"}
      />
      <Field
        label="Also count without"
        hint="Hosts or zones, with commas between."
        {...bound("without")}
      />
      <button type="submit" className="button primary">
        Try it
      </button>
    </Form>
  );
}
