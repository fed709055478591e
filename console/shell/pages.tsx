import { Link, Redirect, Route, Switch } from "wouter";
import { DecisionPage } from "../pages/decisions/decision-page.tsx";
import { DecisionsPage } from "../pages/decisions/decisions-page.tsx";
import { ShadowPage } from "../pages/decisions/shadow-page.tsx";
import { FleetPage } from "../pages/fleet/fleet-page.tsx";
import { HostPage } from "../pages/host/host-page.tsx";
import { DrainPage } from "../pages/maintenance/drain-page.tsx";
import { MaintenancePage } from "../pages/maintenance/maintenance-page.tsx";
import { PipelinesPage } from "../pages/pipelines/pipelines-page.tsx";
import { ReservationsPage } from "../pages/reservations/reservations-page.tsx";
import { SourcesPage } from "../pages/sources/sources-page.tsx";
import { TryPage } from "../pages/try/try-page.tsx";
import { Page } from "../ui/page.tsx";
import { to } from "./address.ts";

export function Pages() {
  return (
    <Switch>
      <Route path={/^\/(console\/?)?$/}>
        <Redirect href={to.fleet()} replace />
      </Route>
      <Route path={to.fleet()} component={FleetPage} />
      <Route path={`${to.fleet()}/:name`} component={HostPage} />
      <Route path={to.decisions()} component={DecisionsPage} />
      <Route path={`${to.decisions()}/:id`} component={DecisionPage} />
      <Route path={to.shadow()} component={ShadowPage} />
      <Route path={to.try()} component={TryPage} />
      <Route path={to.maintenance()} component={MaintenancePage} />
      <Route path={to.drain()} component={DrainPage} />
      <Route path={to.reservations()} component={ReservationsPage} />
      <Route path={to.pipelines()} component={PipelinesPage} />
      <Route path={to.sources()} component={SourcesPage} />
      <Route>
        <Page title="No such page">
          <p>
            The console has nothing at this address. <Link href={to.fleet()}>Go to the fleet</Link>.
          </p>
        </Page>
      </Route>
    </Switch>
  );
}
