import { ActionIcon, Select } from "@mantine/core";
import { Globe, LogOut } from "lucide-react";
import { Fragment } from "react";
import { NavLink } from "react-router";

import { useStatus } from "../api/shared";
import { formatCount } from "../format/count";
import { knownZones } from "../format/time";
import { useMessages, usePreferences, useTerm } from "../i18n/preferences";
import { forgetToken } from "../session/token";
import { useUser } from "../session/user";
import { LanguageChoice } from "./LanguageChoice";
import type { Section } from "./sections";
import classes from "./Shell.module.css";

function Tally({ of }: { of: NonNullable<Section["tally"]> }) {
  const count = useStatus().data?.[of];
  return count ? <span className={classes.tally}>{formatCount(count)}</span> : null;
}

export function Sidebar({ sections }: { sections: Section[] }) {
  const t = useMessages();
  const term = useTerm();
  const user = useUser();
  const { zone, setZone } = usePreferences();
  return (
    <div className={classes.sidebar}>
      <div className={classes.brand}>
        <img src="/logo.svg" alt="" width={24} height={24} />
        Clearday
      </div>
      <nav>
        {sections.map((section) => (
          <Fragment key={section.path}>
            {section.startsGroup && <div className={classes.group}>{t.shell[section.startsGroup]}</div>}
            <NavLink to={section.path} className={classes.link} end>
              <section.icon size={16} />
              {t.sections[section.name]}
              {section.tally && <Tally of={section.tally} />}
            </NavLink>
          </Fragment>
        ))}
      </nav>
      <div className={classes.preferences}>
        <Select
          aria-label={t.shell.zone}
          title={t.shell.zone}
          leftSection={<Globe size={14} />}
          data={knownZones}
          value={zone}
          onChange={(chosen) => setZone(chosen ?? zone)}
          onFocus={(event) => event.target.select()}
          comboboxProps={{ width: 260, position: "top-start", keepMounted: false }}
          searchable
        />
        <LanguageChoice />
      </div>
      <div className={classes.user}>
        <div>
          <b>{user.name}</b>
          {term(user.role)}
        </div>
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label={t.session.signOut}
          title={t.session.signOut}
          onClick={forgetToken}
        >
          <LogOut size={16} />
        </ActionIcon>
      </div>
    </div>
  );
}
