import { Navigate, Route, Routes, useLocation } from "react-router";

import { useMessages } from "../i18n/preferences";
import { useUser } from "../session/user";
import { Empty } from "../ui/states";
import { CrashBoundary } from "./CrashBoundary";
import { sections } from "./sections";
import classes from "./Shell.module.css";
import { Sidebar } from "./Sidebar";

export function Shell() {
  const t = useMessages();
  const user = useUser();
  const { pathname } = useLocation();
  const offered = sections.filter((section) => user.may(section.needs));
  return (
    <div className={classes.shell}>
      <Sidebar sections={offered} />
      <main className={classes.main}>
        <CrashBoundary key={pathname}>
          <Routes>
            {offered.map((section) => (
              <Route key={section.path} path={section.path} Component={section.page} />
            ))}
            {!user.may("viewer") && <Route path="/" element={<Navigate to="/accounts" replace />} />}
            <Route path="*" element={<Empty {...t.shell.noSuchPage} />} />
          </Routes>
        </CrashBoundary>
      </main>
    </div>
  );
}
