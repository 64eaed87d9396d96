package tornadonative.guard.patches;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.guard.MakeBelieveGraphs.outcomeWithout;
import static tornadonative.guard.MakeBelieveGraphs.outcomes;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The notation is that of {@code MakeBelieveGraphs}. */
class ReductionsTest {
    private static final String ON_DEMAND = "^a,a+d,?d;0,?d,d";
    private static final String SECOND_SNAPSHOT = "^a,a+d,$d;0,anew,a=3,0,d";
    private static final String AFTER_A_TASK = "^a,a>b,b+d,$d;0,d,b";
    private static final String CPU = "-Dtype=CPU";

    @Test
    void theRewrittenGraphHasAllTheTransfersAndLeavesTheTasksAlone() throws Exception {
        assertEquals(List.of("[6, 0, 0]", "[9, 0, 0]", "[11, 12, 13]", "[36, 0, 0] [45, 0, 0]", "[21, 22, 23]"),
                outcomes(List.of(ON_DEMAND, SECOND_SNAPSHOT, "^a,a>b,a+d,?b;0,?b,b",
                        "^a,a>b,?b/=0b,b+d,$d;0,1,d,a=5,0,1,d", "^a,a>b,a+d,?b/=0b,b>c,$c;0,1,c")));
        assertEquals(List.of("[3, 0, 0]", "[6, 0, 0]"),
                outcomes(List.of(ON_DEMAND, SECOND_SNAPSHOT), "-Dtornado.native.guard.off=reductions"));
    }

    @Test
    void theHostsPartTakesValuesThatWereMadeOnTheDevice() throws Exception {
        List<String> lines = outcomes(List.of(AFTER_A_TASK, "^a,a>b,b+d,b>b,$d;0"));
        assertEquals("[36, 0, 0] [0, 0, 0]", lines.get(0));
        assertTrue(lines.get(1).contains("Pad the input to a power of two"), lines::toString);
        assertEquals("[23, 0, 0] [0, 0, 0]", outcomeWithout("uneven-reductions", AFTER_A_TASK));
    }

    @Test
    void onAVirtualDeviceTheHostsPartAsksForNoValues() throws Exception {
        assertEquals(List.of("[0, 0, 0] [0, 0, 0]"), outcomes(List.of(AFTER_A_TASK), "-Dvirtual=true"));
    }

    @Test
    void aCpuIsPreparedLikeAGpuUnlessItRunsBlocks() throws Exception {
        assertEquals(List.of("[6, 0, 0]"), outcomes(List.of(ON_DEMAND), CPU));
        assertEquals(List.of("[1, 0, 0]"), outcomes(List.of(ON_DEMAND), CPU, "-Dschedule=PER_CPU_BLOCK"));
    }
}
