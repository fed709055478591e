import { Link } from "wouter";
import { usePolled } from "../../api/queries.ts";
import type { Items, ShownPipeline } from "../../api/types.ts";
import { to, useQueryOfPage } from "../../shell/address.ts";
import { Badge } from "../../ui/badge.tsx";
import { domainFrom, domainNames } from "../../ui/format.ts";
import { Icon } from "../../ui/icon.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Steps } from "./steps.tsx";

const usePipelines = () => usePolled<Items<ShownPipeline>>("/v1/pipelines", {}, 10_000);

function healthOf({ ready, steps }: ShownPipeline) {
  if (!ready) return { tone: "bad", text: "Not ready" } as const;
  const isWhole = steps.every(({ problem }) => !problem);
  return isWhole
    ? ({ tone: "good", text: "Ready" } as const)
    : ({ tone: "warn", text: "Lacks a step" } as const);
}

export function PipelinesPage() {
  const query = useQueryOfPage();
  const domain = domainFrom(query.domain);
  return (
    <Page title="Pipelines" lead="The rules by which hosts are filtered and ranked.">
      <Loaded query={usePipelines()}>
        {({ items }) => {
          const own = items.filter((it) => it.domain === domain);
          const name = query.name ?? (domain === "nova" ? "pack" : own[0]?.name);
          const current = own.find((it) => it.name === name);
          return (
            <div className="split lead-first">
              <Index pipelines={items} current={current} />
              {current ? (
                <Pipeline pipeline={current} />
              ) : (
                <div className="card">
                  <Empty
                    icon="pipelines"
                    title={`There is no pipeline ${name ?? "in this domain"}`}
                  />
                </div>
              )}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

type IndexProps = Readonly<{
  pipelines: readonly ShownPipeline[];
  current: ShownPipeline | undefined;
}>;

function Index({ pipelines, current }: IndexProps) {
  const domains = [...new Set(pipelines.map(({ domain }) => domain))];
  return (
    <nav className="card index" aria-label="Pipelines">
      {domains.map((domain) => (
        <div key={domain}>
          <h2>{domainNames[domain]}</h2>
          {pipelines
            .filter((it) => it.domain === domain)
            .map((it) => (
              <Link
                key={it.name}
                href={to.pipelines({ domain, name: it.name })}
                aria-current={it === current ? "page" : undefined}
              >
                {it.name}
                <span
                  className={`mark ${healthOf(it).tone}`}
                  role="img"
                  aria-label={healthOf(it).text}
                >
                  <Icon name={healthOf(it).tone} />
                </span>
              </Link>
            ))}
        </div>
      ))}
    </nav>
  );
}

function Pipeline({ pipeline }: Readonly<{ pipeline: ShownPipeline }>) {
  const { name, description, builtIn, steps } = pipeline;
  const { tone, text } = healthOf(pipeline);
  return (
    <Card
      title={name}
      lead={description}
      actions={
        <>
          <Link href={to.decisions({ pipeline: name })}>Its decisions</Link>
          {builtIn && <span className="tag">Built in</span>}
          <Badge tone={tone}>{text}</Badge>
        </>
      }
    >
      <Steps steps={steps} />
    </Card>
  );
}
