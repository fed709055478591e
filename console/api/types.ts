// All that the console knows of the server's code: what its routes answer.
import type { DecisionSummary } from "../../src/core/engine/decision.ts";
import type { Explanation, Finding, RankedHost } from "../../src/core/engine/explanation.ts";
import type { Amounts } from "../../src/core/ledger/amounts.ts";
import type { Blocker, PlannedMove } from "../../src/core/planner/plan.ts";
import type { Datasource } from "../../src/core/resources/datasource.ts";
import type { Knowledge } from "../../src/core/resources/knowledge.ts";
import type { MoveProgress, NodeMaintenance } from "../../src/core/resources/node-maintenance.ts";
import type { SchedulingDomain } from "../../src/core/resources/pipeline.ts";
import type { VirtualNode } from "../../src/core/resources/virtual-node.ts";
import type {
  HostAnswer,
  HostHold,
  HostList,
  HostSummary,
} from "../../src/features/fleet/formats.ts";
import type { DrainAnswer } from "../../src/features/maintenance/drain-format.ts";
import type { Phase } from "../../src/features/maintenance/request.ts";
import type {
  DecisionList,
  Explained,
  HostVerdict,
  ServerStatus,
} from "../../src/features/placement/formats.ts";
import type { ShownPipeline, ShownStep } from "../../src/features/placement/pipeline-format.ts";
import type {
  ProjectStanding,
  ReservationStanding,
  ReservationStandings,
} from "../../src/features/reservations/standing-format.ts";
import type { ShadowReport } from "../../src/features/shadow/report-format.ts";
import type { CapacityAnswer } from "../../src/features/what-if/capacity/formats.ts";
import type { RemedyAnswer } from "../../src/features/what-if/remedy/formats.ts";
import type { Caller } from "../../src/runtime/http/route.ts";

export type {
  Amounts,
  Blocker,
  Caller,
  CapacityAnswer,
  Datasource,
  DecisionList,
  DecisionSummary,
  DrainAnswer,
  Explained,
  Explanation,
  Finding,
  HostAnswer,
  HostHold,
  HostList,
  HostSummary,
  HostVerdict,
  Knowledge,
  MoveProgress,
  NodeMaintenance,
  Phase,
  PlannedMove,
  ProjectStanding,
  RankedHost,
  RemedyAnswer,
  ReservationStanding,
  ReservationStandings,
  SchedulingDomain,
  ServerStatus,
  ShadowReport,
  ShownPipeline,
  ShownStep,
  VirtualNode,
};

export type Items<T> = Readonly<{ items: readonly T[] }>;
