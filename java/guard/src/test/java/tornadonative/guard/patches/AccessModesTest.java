package tornadonative.guard.patches;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornadonative.guard.MakeBelieveTornado.GUARD;
import static tornadonative.guard.MakeBelieveTornado.USUAL;

import java.util.List;
import org.junit.jupiter.api.Test;
import tornadonative.guard.MakeBelieveTornado;

class AccessModesTest {
    private static final String PROGRAM = "runtime.sketcher.TornadoSketcher";
    private static final String STORE = "methodAccesses = modes;";
    private static final List<String> EACH_ITS_OWN = List.of("write", "read");

    @Test
    void aKernelKeepsItsModesThoughAnotherIsReadMeanwhile() throws Exception {
        assertEquals(List.of("write", "write"), USUAL.run(PROGRAM).quietLines());
        assertEquals(EACH_ITS_OWN, USUAL.run(PROGRAM, GUARD).quietLines());
    }

    @Test
    void aReleaseWithoutTheFieldNeedsNothing() throws Exception {
        assertEquals(EACH_ITS_OWN, MakeBelieveTornado.with(STORE, "String " + STORE).run(PROGRAM, GUARD).quietLines());
    }

    @Test
    void aVariableThatChangesBeforeTheReadIsNotUsed() throws Exception {
        MakeBelieveTornado.with(STORE, STORE + " modes = null;").run(PROGRAM, GUARD)
                .assertLeftOut("access-modes", "TornadoSketcher");
    }
}
