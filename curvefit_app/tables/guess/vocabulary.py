"""What laboratories set and measure: the words, the units, and which go together.

This is data alone. `headings` looks a column up in it, and `axes` adds up the points.
"""

from enum import Enum, auto
from typing import Literal, NamedTuple


class Meaning(Enum):
    COUNTER = auto()  # of rows, scans or steps, or a flag; believed only of whole numbers
    LABEL = auto()  # names a sample or a series, even in digits
    UNCERTAINTY = auto()
    HOUSEKEEPING = auto()  # a setting, or the state of the instrument
    CALCULATED = auto()  # by the instrument's own fit
    AUXILIARY = auto()  # read beside the result, or derived from it; it may still be x
    AVERAGE = auto()
    TIME = auto()
    CYCLE = auto()  # a counter that serves as x where there is no clock
    CONCENTRATION = auto()
    NOMINAL = auto()
    SCANNED = auto()  # the x of a spectrum or a sweep
    RESPONSE = auto()
    ANALYTE = auto()  # what a gas analyser or an electrode follows
    TEMPERATURE = auto()
    THERMAL = auto()  # what a thermal analyser measures
    TRAVEL = auto()
    FORCE = auto()
    STRAIN = auto()
    STRESS = auto()
    VOLTAGE = auto()
    CURRENT = auto()
    IMPEDANCE = auto()
    FREQUENCY = auto()
    FIELD = auto()
    MAGNETIC = auto()
    PRESSURE = auto()
    UPTAKE = auto()
    VOLUME = auto()
    DEPTH = auto()
    SIZE = auto()


M = Meaning

WORDS = {
    M.COUNTER: """#, no, nr, n°, num, number, index, idx, pt, pts, pnt, point, datapoint, dataset,
        data set, row, col, ^column$, line, rec, record, obs, seq*, s n, scan, sweep, step, seg*,
        frame, loop, counter, flag, flags, status, state, mode, range, code, diag, alarm, peak$,
        rep, replicate, repeat, run, trial, order, pos, injection, inj, level, well position,
        vial position, cup position, rack position, band, lane, 序号""",
    M.LABEL: """id, barcode, serial, name, =sample, =well, =vial, =tube, =plate, =clone, lot$,
        batch$, =group, =subject, =patient, =compound, =analyte, =target, =treatment, =condition,
        =inhibitor""",
    M.UNCERTAINTY: """sd, s d, stddev*, std dev*, standard dev*, stdev, sigma, σ, se, sem, esd, err,
        error, errors, stderr, unc, uncert*, cv, rsd, variance, ^sx$, ^sy$, ^dx$, ^dy$, ^ux$, ^uy$,
        ^s x$, ^s y$, ^d x$, ^d y$, ±""",
    M.HOUSEKEEPING: """set, setpoint, setpoints, sp, consigne, soll*, program*, command*, batt,
        battery, dark, baseline, background, dilution, dil, ambient, chamber, cavity, internal, is,
        istd, purge, dwell, exposure, integration, checksum, chk, rssi, bandwidth, slit, roi x,
        roi y""",
    M.CALCULATED: """calc*, backcalc*, found, fit, fitted, pred*, resid*, recovery, accuracy, dev,
        deviation, diff, interpolated, measured conc*, final conc*, observed conc*, obs conc*,
        measured amount, final amount, observed amount, measured amt, final amt""",
    M.AUXILIARY: """act, actual, ref, reference, blank, white, lamp, monitor, ^i 0$, control,
        target, limit, offset, baro*, atmospheric, saturation pressure, ^p 0$, latitude, longitude,
        lat, lon, gps, supply, heater, fan, pump, valve, stirrer, motor, board, pcb, cpu, panel,
        junction, gap, ^ig$, gate i, leakage, deriv*, cumul*, capacity, charge, discharge,
        energy, ^h 2 o$""",
    M.AVERAGE: "mean, average, avg",
    M.TIME: """*time, timestamp, date, elapsed, epoch, *zeit, temps, tiempo, tempo, tijd, *时间,
        *時間, время, ^t s$, ^t min$, ^t h$, =sec, =second, =minute, =min, =hour, =hr, =day, =week,
        =month, =year""",
    M.CYCLE: "=cycle, =channel, =pixel",
    M.CONCENTRATION: """conc*, logconc*, konz*, dose, amount, amt, quantity$, sq, copies, nominal,
        ^standard$, ^standards$, ^std$""",
    M.NOMINAL: "nominal, actual, expected, exp, known, theoretical, specified, std, standard, true",
    M.SCANNED: """^x$, ^x axis$, ^x value$, wave, waves, wavelength*, wavenumber*, wellenlange,
        wellenzahl, longueur d onde, 波长, 波長, ^wl$, lambda, ^nm$, shift, theta, twotheta, ^tth$,
        angle, freq*, m z, ^energy$, binding energy, kinetic energy, photon energy, shear rate,
        gradient de cisaillement, scherrate, field, ^q$, ^volume$, distance, depth, diameter,
        radius, ^size$, particle size, lag, delay""",
    M.RESPONSE: """^y$, abs, absorb*, od, extinction, extinktion, transmi*, reflect*, signal,
        response, area, intens*, counts, cps, cpm, rfu, rlu, mfi, fluore*, lumin*, emission,
        *radiance, ellipticity, ^cd$, cq, ct, rn, ^detector$, processed, magnitude, value$,
        amplitude, messwert, *flache, aire, ^ch 1$, ^ch 2$, ^ch 3$, 吸光度, 强度, 強度""",
    M.ANALYTE: """co 2, ^ch 4$, ch 4 dry, n 2 o, nh 3, no 2, nox, so 2, o 2, o 3, oxy*,
        ozone, methane, pm 2 5, pm 10, p h, ph, conductivity, salinity, turbidity, chlorophyll,
        glucose, ift, surface tension""",
    M.TEMPERATURE: "temp, *temperature, temperatur*, t°, ^tr$, ^ts$, *温度, температура",
    M.THERMAL: """mass, masse, weight, gewicht, tg, tga, dsc, dta, heatflow, heat flow,
        heat capacity, ^d l, expansion, dimension change, tcd, 质量, 重量""",
    M.TRAVEL: """extension, elongation, displacement, disp, deplacement, deflection, deform*,
        stroke, travel, position, crosshead, penetration, indentation, *weg, traverse, course,
        allongement, desplazamiento, alargamiento, spostamento, corsa, 位移, 変位""",
    M.FORCE: "force, load, *kraft, fuerza, carga, torque, 载荷, 荷重, 試験力",
    M.STRAIN: "strain, dehnung, shear rate, gradient de cisaillement, scherrate, 应变",
    M.STRESS: "stress, contrainte, viscosity, viscosite, modulus, schubspannung, 应力, 応力",
    M.VOLTAGE: "volt*, potential, ewe, ecell, bias, spannung, 电压, 電圧",
    M.CURRENT: "current, amps, strom, 电流, 電流",
    M.IMPEDANCE: """impedance, resistance, resistivity, capacitance, conductance, permittivity,
        ^zre$, ^zreal$, ^zim$, ^zimag$, ^zmod$, ^z re$, ^z real$, ^z im$, ^z imag$, ^z mod$,
        ^re z$, ^im z$""",
    M.FREQUENCY: "freq*",
    M.FIELD: "field",
    M.MAGNETIC: "moment, magnetisation, magnetization, susceptibility",
    M.PRESSURE: "pressure, press, druck, pression, ^p p 0$, ^p po$",
    M.UPTAKE: "adsorbed, uptake, loading, intrusion, stp",
    M.VOLUME: "volume, volumen, vol, titrant",
    M.DEPTH: "depth, altitude, tiefe",
    M.SIZE: "diameter, radius, size",
}
"""Whole words of a heading, in lower case and without accents; `CO2` is the two words `co 2`.

`*` stands for the rest of a word, and `^` and `$` for the heading's ends. `=well` is the whole
heading, which may be plural or end as `Well no.` does.
"""

FORMS = {
    M.UNCERTAINTY: r".+ std|u .+",
    M.RESPONSE: r"[a-p] \d\d?|a \d{3}",  # a well, or an absorbance at some wavelength
    M.AUXILIARY: r"d [a-z] d ?[a-z]",  # dV/dt
    M.VOLTAGE: r".+ v",
    M.CURRENT: r".+ i",
}
"""Patterns for all of a heading's words."""

UNITS = {
    M.TIME: r"[mμun]?s|h|(?i:(sec|second|min|minute|hour|hr|day)s?)",
    M.CONCENTRATION: r"[mμunp]M|(?i:[mμunp]?(g|mol|i?u)/[mμud]?l)|pp[mb]|[fpnμu]g",
    M.RESPONSE: r"m?AU|(?i:cps|r[fl]u|a\.u\.)",
    M.AUXILIARY: r"d[tTVEQ]",  # the end of dV/dt, which stands where a unit would
    M.TEMPERATURE: r"[°o] ?[CF]|K|(?i:deg ?[cf])",
    M.FORCE: r"[mμuk]?N|lbf|kgf",
    M.VOLTAGE: r"m?V( vs.*)?",
    M.CURRENT: r"[mμunp]?A(/cm2)?",
    M.IMPEDANCE: r"[mkM]?(Ω|[Oo]hms?)|[μunp]?F",
    M.FREQUENCY: r"[kMG]?Hz|rad/s",
    M.FIELD: r"k?Oe",
    M.PRESSURE: r"m?bar|[hk]Pa|[Tt]orr|mmHg|psi",
    M.VOLUME: r"m[Ll]",
    M.DEPTH: r"db|dbar",  # of water, which a sonde records for its depth
}

WORTH_AS_Y = {
    M.RESPONSE: 2,
    M.FORCE: 2,
    M.STRESS: 2,
    M.THERMAL: 2,
    M.MAGNETIC: 2,
    M.UPTAKE: 2,
    M.VOLTAGE: 1,
    M.CURRENT: 1,
    M.IMPEDANCE: 1,
}


class Sweep(NamedTuple):
    """What a machine moves and what it then measures, which make a better pair than time does.

    The shape is what shows that x was moved, and did not just vary: even steps, a smooth course
    over a wide range, or a wide range alone for what is never left to itself.
    """

    x: Meaning
    shape: Literal["even", "smooth", "wide"]
    y: tuple[Meaning, ...]
    points: float = 11


SWEEPS = (
    Sweep(M.TRAVEL, "smooth", (M.FORCE,)),
    Sweep(M.STRAIN, "smooth", (M.STRESS,)),
    Sweep(M.TRAVEL, "even", (M.STRESS,), points=9),
    Sweep(M.STRAIN, "even", (M.FORCE,), points=9),
    Sweep(M.TEMPERATURE, "smooth", (M.THERMAL, M.MAGNETIC)),
    Sweep(M.TEMPERATURE, "even", (M.STRESS, M.IMPEDANCE, M.RESPONSE), points=10),
    Sweep(M.VOLTAGE, "even", (M.CURRENT, M.IMPEDANCE)),
    Sweep(M.CURRENT, "even", (M.VOLTAGE,), points=10),
    Sweep(M.FREQUENCY, "wide", (M.IMPEDANCE, M.STRESS)),
    Sweep(M.FIELD, "wide", (M.MAGNETIC, M.IMPEDANCE, M.RESPONSE)),
    Sweep(M.PRESSURE, "wide", (M.UPTAKE,)),
    Sweep(M.VOLUME, "smooth", (M.ANALYTE, M.VOLTAGE, M.RESPONSE), points=10),
    Sweep(M.DEPTH, "smooth", (M.TEMPERATURE, M.ANALYTE, M.FORCE), points=10),
    Sweep(M.SIZE, "even", (M.VOLUME, M.RESPONSE), points=4),
)

SYMBOLS = {
    ("V", "I"),
    ("U", "I"),
    ("E", "I"),
    ("H", "M"),
    ("Ci", "A"),  # a leaf's response to carbon dioxide
    ("Ci", "Photo"),
    ("W", "P"),  # a wavelength, and the spectrum processed with its dark and reference
}
"""Headings that say nothing alone, but as a pair are a sweep's x and y."""
