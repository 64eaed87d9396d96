package tornadonative.guard.patches;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tornadonative.guard.Log;
import tornadonative.guard.Settings;
import tornadonative.guard.rewriting.Patch;

/** The list of patches. docs/guard.md has a row for each. */
public final class Patches {
    private static final List<Patch> ALL = List.of(
            new SkipBackends(),
            new SpirvRuntimes(),
            new NoResume(),
            new StartOver(),
            new NoFallback(),
            new AccessModes(),
            new LargeGraphs(),
            new WholeGrids(),
            new InOrder(),
            new Recapture(),
            new HeapGraphs(),
            new NamedProducers(),
            new OnDemand(),
            new RangeOffset(),
            new BatchBuffers(),
            new BatchIndexes(),
            new LastBatch(),
            new Reductions(),
            new CpuReductions(),
            new UnevenReductions(),
            new FullClose(),
            new MemoryLimits(),
            new DownloadTimes(),
            new WaitLists(),
            new TaskNames(),
            new GridText(),
            new LogText(),
            new EventNames(),
            new BatchLookup(),
            new ConsumedLookup(),
            new ReductionSearch(),
            new RunAhead(),
            new PlainExceptions());
    private static final List<Patch> SWITCHED_ON = withoutThoseSwitchedOff(ALL);

    private Patches() {
    }

    public static List<Patch> switchedOn() {
        return SWITCHED_ON;
    }

    public static List<Patch> switchedOff() {
        List<Patch> off = new ArrayList<>(ALL);
        off.removeAll(SWITCHED_ON);
        return off;
    }

    private static List<Patch> withoutThoseSwitchedOff(List<Patch> all) {
        Map<String, Patch> byName = new LinkedHashMap<>();
        for (Patch patch : all) {
            byName.put(patch.name(), patch);
        }
        List<Patch> left = new ArrayList<>(all);
        for (String word : Settings.get(Settings.GUARD_OFF).replace(',', ' ').split(" ")) {
            String name = word.toLowerCase(Locale.ROOT);
            if (name.equals("all")) {
                left.clear();
            } else if (byName.containsKey(name)) {
                left.remove(byName.get(name));
            } else if (!name.isEmpty()) {
                Log.warn("ignoring \"" + word + "\" in " + Settings.GUARD_OFF + ": expected all, or some of "
                        + String.join(", ", byName.keySet()));
            }
        }
        return List.copyOf(left);
    }
}
