package tornadonative.guard.patches;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornadonative.guard.MakeBelieveGraphs.outcomeWithout;
import static tornadonative.guard.MakeBelieveGraphs.outcomes;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The notation is that of {@code MakeBelieveGraphs}. */
class NamedProducersTest {
    private static final String PRODUCER = "^a,a>b,?b/";
    private static final String AFTER_OTHER_GRAPH = PRODUCER + "^b,b>d/=0b,b>c,$c;0,1,2,c";
    private static final String RIGHT = "[21, 22, 23]";

    @Test
    void aGraphGetsTheArraysOfTheProducersThatItNames() throws Exception {
        assertEquals(List.of(RIGHT, RIGHT + " " + RIGHT, RIGHT, RIGHT, RIGHT, "[11, 12, 13]"), outcomes(List.of(
                AFTER_OTHER_GRAPH,
                PRODUCER + "^a,a>c,?c/=0b,=1c,b>a,c>d,$a,$d;0,1,2,a,d",
                // All in one execute(), with no name and a stranger in between, and through a graph that passes it on.
                PRODUCER + "=0b,b>c,$c;01,c",
                PRODUCER + "^a,a>d/=2b,b>c,$c;0,1,2,c",
                PRODUCER + "=0b,^a,a>d/=1b,b>c,$c;0,1,2,c",
                PRODUCER + "=0b,b>c,$b;0,1,b")));
        assertEquals("[10, 10, 10]", outcomeWithout("named-producers", AFTER_OTHER_GRAPH));
    }

    @Test
    void anArrayThatWasNotThereYetIsLookedForAgain() throws Exception {
        assertEquals(List.of("[11, 12, 13]"), outcomes(List.of(PRODUCER + "=0b,^a,a>d,$b;1,0,1,b")));
    }

    @Test
    void aPlanPassesOnWhatAnotherHasLeftInASharedGraph() throws Exception {
        String graphs = PRODUCER + "=0b,^a,a>d,?b/=1b,^a,a>d,?b/=2b,b>c,$c;";
        assertEquals(List.of(RIGHT), outcomes(List.of(graphs + "only12,0,1,0,1,only01,0,1,only12,1,only23,1,c")));
    }

    @Test
    void anArrayThatIsOnlyUploadedIsPassedOnAgainAfterAClose() throws Exception {
        String graphs = "^b,^a,a>d,?b/=0b,^a,a>d,?b/=1b,b>c,$c;";
        assertEquals(List.of("[18, 18, 18]"), outcomes(List.of(graphs + "only01,0,1,close,1,b=8,0,1,only12,1,c")));
    }

    @Test
    void onAVirtualDeviceAConsumerNeedsNoBuffer() throws Exception {
        assertEquals(List.of("[0, 0, 0]"), outcomes(List.of(PRODUCER + "=0b,b>c,$c;0,1,c"), "-Dvirtual=true"));
    }

    @Test
    void whatCannotBeHandedOverIsRefusedWithTheCure() throws Exception {
        String consumer = "=0b,b>c,$c";
        List<String> lines = outcomes(List.of(PRODUCER + consumer + ";1,0,1,c", PRODUCER + consumer + ";0,close,1",
                PRODUCER + consumer + ";batch,01", PRODUCER + consumer + ",far;0,1",
                "java," + PRODUCER + consumer + ";0,1", PRODUCER + consumer + ",java;0,1",
                "java," + PRODUCER + consumer + ",java;0,1,c"));
        List<String> cures = List.of("transferToDevice " + RIGHT, "names it in persistOnDevice", "withBatch()",
                "runs on far, and consumes its int[] of 12 bytes from near", "ran 0 as sequential Java",
                "ran 1 as sequential Java");
        for (int index = 0; index < cures.size(); index++) {
            String line = lines.get(index);
            assertTrue(line.startsWith("TornadoRuntimeException: the task graph 1 ") && line.contains(cures.get(index)),
                    line);
        }
        assertEquals(RIGHT, lines.get(cures.size()));
    }
}
