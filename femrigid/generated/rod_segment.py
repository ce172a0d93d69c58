# Generated from components.rods.laws.rod_segment. Change that and run `make generate`.
from typing import Any

from femrigid._numba.gather import four_from, scatter, scatter_add
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import splat

NAME = "rod segment"
OUTPUTS = 1


def load(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
        gx = system.gravity[0][0]
        mass = parameters[1]
        s17 = gx * mass
        r2xx = system.rotation[n2][0][0]
        prestress_x = parameters[7]
        ea = parameters[2]
        rest = parameters[0]
        s18 = 1.0 / rest
        q0x = q[n0][0]
        q1x = q[n1][0]
        s19 = q0x - q1x
        r2xy = system.rotation[n2][0][1]
        q0y = q[n0][1]
        q1y = q[n1][1]
        s21 = q0y - q1y
        r2xz = system.rotation[n2][0][2]
        q0z = q[n0][2]
        q1z = q[n1][2]
        s23 = q0z - q1z
        s25 = (s19 * r2xx) + (s21 * r2xy) + (s23 * r2xz)
        ba = parameters[4]
        v2z = v[n2][2]
        v2y = v[n2][1]
        v0x = v[n0][0]
        v1x = v[n1][0]
        s31 = (s21 * v2z) + v0x - (s23 * v2y) - v1x
        v2x = v[n2][0]
        v0y = v[n0][1]
        v1y = v[n1][1]
        s35 = (s23 * v2x) + v0y - (s19 * v2z) - v1y
        v0z = v[n0][2]
        v1z = v[n1][2]
        s39 = (s19 * v2y) + v0z - (s21 * v2x) - v1z
        s41 = (s31 * r2xx) + (s35 * r2xy) + (s39 * r2xz)
        s43 = ((1.0 + (s18 * s25)) * ea) + (s18 * s41 * ba) - prestress_x
        s44 = s43 * r2xx
        r2yx = system.rotation[n2][1][0]
        prestress_y = parameters[8]
        ga = parameters[3]
        r2yy = system.rotation[n2][1][1]
        r2yz = system.rotation[n2][1][2]
        s48 = (s19 * r2yx) + (s21 * r2yy) + (s23 * r2yz)
        s50 = prestress_y - (s18 * s48 * ga)
        s51 = s50 * r2yx
        r2zx = system.rotation[n2][2][0]
        prestress_z = parameters[9]
        r2zy = system.rotation[n2][2][1]
        r2zz = system.rotation[n2][2][2]
        s55 = (s19 * r2zx) + (s21 * r2zy) + (s23 * r2zz)
        s57 = prestress_z - (s18 * s55 * ga)
        s58 = s57 * r2zx
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        s99 = (s51 + s58 + 0.5 * s17 - s44) - 0.5 * ((a0x + o2x) * mass)
        gy = system.gravity[0][1]
        s100 = gy * mass
        s101 = s43 * r2xy
        s102 = s50 * r2yy
        s103 = s57 * r2zy
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s108 = (s102 + s103 + 0.5 * s100 - s101) - 0.5 * ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        s109 = gz * mass
        s110 = s43 * r2xz
        s111 = s50 * r2yz
        s112 = s57 * r2zz
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s117 = (s111 + s112 + 0.5 * s109 - s110) - 0.5 * ((a0z + o2z) * mass)
        scatter_add(force[n0], live, (s99, s108, s117))
        a1x = a[n1][0]
        s122 = (s44 + 0.5 * s17 - s51 - s58) - 0.5 * ((a1x + o2x) * mass)
        a1y = a[n1][1]
        s127 = (s101 + 0.5 * s100 - s102 - s103) - 0.5 * ((a1y + o2y) * mass)
        a1z = a[n1][2]
        s132 = (s110 + 0.5 * s109 - s111 - s112) - 0.5 * ((a1z + o2z) * mass)
        scatter_add(force[n1], live, (s122, s127, s132))
        s133 = s111 + s112 - s110
        s135 = s102 + s103 - s101
        jy = parameters[5]
        s147 = (r2yz * v2y) - (r2yy * v2z)
        s63 = (r2yx * v2x) + (r2yy * v2y) + (r2yz * v2z)
        a2x = a[n2][0]
        s153 = (r2yx * v2z) - (r2yz * v2x)
        a2y = a[n2][1]
        s159 = (r2yy * v2x) - (r2yx * v2y)
        a2z = a[n2][2]
        s163 = ((s147 * v2x) + (a2x * r2yx)) + ((s153 * v2y) + (a2y * r2yy)) + ((s159 * v2z) + (a2z * r2yz))
        s167 = ((s147 * s63) + (s163 * r2yx)) * jy
        jz = parameters[6]
        s170 = (r2zz * v2y) - (r2zy * v2z)
        s69 = (r2zx * v2x) + (r2zy * v2y) + (r2zz * v2z)
        s176 = (r2zx * v2z) - (r2zz * v2x)
        s182 = (r2zy * v2x) - (r2zx * v2y)
        s186 = ((s170 * v2x) + (a2x * r2zx)) + ((s176 * v2y) + (a2y * r2zy)) + ((s182 * v2z) + (a2z * r2zz))
        s190 = ((s170 * s69) + (s186 * r2zx)) * jz
        s193 = (r2xz * v2y) - (r2xy * v2z)
        s75 = (r2xx * v2x) + (r2xy * v2y) + (r2xz * v2z)
        s199 = (r2xx * v2z) - (r2xz * v2x)
        s205 = (r2xy * v2x) - (r2xx * v2y)
        s209 = ((s193 * v2x) + (a2x * r2xx)) + ((s199 * v2y) + (a2y * r2xy)) + ((s205 * v2z) + (a2z * r2xz))
        s77 = jy + jz
        s213 = ((s193 * s75) + (s209 * r2xx)) * s77
        s215 = ((s133 * s21) - (s135 * s23)) + (s167 + s190 + s213)
        s216 = s51 + s58 - s44
        s230 = ((s153 * s63) + (s163 * r2yy)) * jy
        s234 = ((s176 * s69) + (s186 * r2zy)) * jz
        s238 = ((s199 * s75) + (s209 * r2xy)) * s77
        s240 = ((s216 * s23) - (s133 * s19)) + (s230 + s234 + s238)
        s254 = ((s159 * s63) + (s163 * r2yz)) * jy
        s258 = ((s182 * s69) + (s186 * r2zz)) * jz
        s262 = ((s205 * s75) + (s209 * r2xz)) * s77
        s264 = ((s135 * s19) - (s21 * s216)) + (s254 + s258 + s262)
        scatter_add(force[n2], live, (-s215, -s240, -s264))
        scatter(batch.outputs[i], 0, -s43)
        if system.linearize:
            for column in range(0, 3):
                j, axis = divmod(column, 3)
                if slots[4 * j] == (0, 0, 0, 0):
                    continue
                along0 = 1.0 * (column == 0)
                stiffness_weight = live * system.stiffness_weight
                s265 = along0 * stiffness_weight
                along1 = 1.0 * (column == 1)
                s267 = along1 * stiffness_weight
                along2 = 1.0 * (column == 2)
                s269 = along2 * stiffness_weight
                s271 = (s265 * r2xx) + (s267 * r2xy) + (s269 * r2xz)
                damping_weight = live * system.damping_weight
                s277 = (s267 * v2z) + (along0 * damping_weight) - (s269 * v2y)
                s282 = (s269 * v2x) + (along1 * damping_weight) - (s265 * v2z)
                s287 = (s265 * v2y) + (along2 * damping_weight) - (s267 * v2x)
                s289 = (s277 * r2xx) + (s282 * r2xy) + (s287 * r2xz)
                s292 = s18 * ba
                s294 = ((s18 * s271) * ea) + (s289 * s292)
                s299 = (s265 * r2yx) + (s267 * r2yy) + (s269 * r2yz)
                s302 = s18 * ga
                s303 = s299 * s302
                s308 = (s265 * r2zx) + (s267 * r2zy) + (s269 * r2zz)
                s311 = s302 * s308
                s313 = (s294 * r2xx) + (s303 * r2yx) + (s311 * r2zx)
                mass_weight = live * system.mass_weight
                s316 = s313 + 0.5 * ((along0 * mass_weight) * mass)
                s320 = (s294 * r2xy) + (s303 * r2yy) + (s311 * r2zy)
                s323 = s320 + 0.5 * ((along1 * mass_weight) * mass)
                s327 = (s294 * r2xz) + (s303 * r2yz) + (s311 * r2zz)
                s330 = s327 + 0.5 * ((along2 * mass_weight) * mass)
                scatter_add(blocks[slots[0 + j]][axis], splat(-1.0), (-s316, -s323, -s330))
                scatter_add(blocks[slots[3 + j]][axis], splat(-1.0), (s313, s320, s327))
                s337 = ((s133 * s267) - (s21 * s327)) - ((s135 * s269) - (s23 * s320))
                s344 = ((s216 * s269) - (s23 * s313)) - ((s133 * s265) - (s19 * s327))
                s351 = ((s135 * s265) - (s19 * s320)) - ((s216 * s267) - (s21 * s313))
                scatter_add(blocks[slots[6 + j]][axis], splat(-1.0), (-s337, -s344, -s351))
            for column in range(3, 6):
                j, axis = divmod(column, 3)
                if slots[4 * j] == (0, 0, 0, 0):
                    continue
                along3 = 1.0 * (column == 3)
                stiffness_weight = live * system.stiffness_weight
                s352 = along3 * stiffness_weight
                along4 = 1.0 * (column == 4)
                s354 = along4 * stiffness_weight
                along5 = 1.0 * (column == 5)
                s356 = along5 * stiffness_weight
                s358 = (s352 * r2xx) + (s354 * r2xy) + (s356 * r2xz)
                s292 = s18 * ba
                damping_weight = live * system.damping_weight
                s364 = (s354 * v2z) + (along3 * damping_weight) - (s356 * v2y)
                s369 = (s356 * v2x) + (along4 * damping_weight) - (s352 * v2z)
                s374 = (s352 * v2y) + (along5 * damping_weight) - (s354 * v2x)
                s376 = (s364 * r2xx) + (s369 * r2xy) + (s374 * r2xz)
                s378 = ((s18 * s358) * ea) + (s292 * s376)
                s302 = s18 * ga
                s383 = (s352 * r2yx) + (s354 * r2yy) + (s356 * r2yz)
                s384 = s302 * s383
                s389 = (s352 * r2zx) + (s354 * r2zy) + (s356 * r2zz)
                s390 = s302 * s389
                s392 = (s378 * r2xx) + (s384 * r2yx) + (s390 * r2zx)
                s396 = (s378 * r2xy) + (s384 * r2yy) + (s390 * r2zy)
                s400 = (s378 * r2xz) + (s384 * r2yz) + (s390 * r2zz)
                scatter_add(blocks[slots[0 + j]][axis], splat(-1.0), (s392, s396, s400))
                mass_weight = live * system.mass_weight
                s403 = s392 + 0.5 * ((along3 * mass_weight) * mass)
                s406 = s396 + 0.5 * ((along4 * mass_weight) * mass)
                s409 = s400 + 0.5 * ((along5 * mass_weight) * mass)
                scatter_add(blocks[slots[3 + j]][axis], splat(-1.0), (-s403, -s406, -s409))
                s416 = ((s21 * s400) - (s133 * s354)) - ((s23 * s396) - (s135 * s356))
                s423 = ((s23 * s392) - (s216 * s356)) - ((s19 * s400) - (s133 * s352))
                s430 = ((s19 * s396) - (s135 * s352)) - ((s21 * s392) - (s216 * s354))
                scatter_add(blocks[slots[6 + j]][axis], splat(-1.0), (-s416, -s423, -s430))
            for column in range(6, 9):
                j, axis = divmod(column, 3)
                if slots[4 * j] == (0, 0, 0, 0):
                    continue
                along7 = 1.0 * (column == 7)
                stiffness_weight = live * system.stiffness_weight
                s431 = along7 * r2xz * stiffness_weight
                along8 = 1.0 * (column == 8)
                s432 = along8 * r2xy * stiffness_weight
                s433 = s431 - s432
                s435 = along8 * r2xx * stiffness_weight
                along6 = 1.0 * (column == 6)
                s436 = along6 * r2xz * stiffness_weight
                s437 = s435 - s436
                s439 = along6 * r2xy * stiffness_weight
                s440 = along7 * r2xx * stiffness_weight
                s441 = s439 - s440
                s443 = (s19 * s433) + (s21 * s437) + (s23 * s441)
                s292 = s18 * ba
                damping_weight = live * system.damping_weight
                s446 = along8 * damping_weight
                s448 = along7 * damping_weight
                s452 = ((s21 * s446) - (s23 * s448)) * r2xx
                s454 = along6 * damping_weight
                s459 = ((s23 * s454) - (s19 * s446)) * r2xy
                s465 = ((s19 * s448) - (s21 * s454)) * r2xz
                s467 = ((s31 * s433) + s452) + ((s35 * s437) + s459) + ((s39 * s441) + s465)
                s469 = ((s18 * s443) * ea) + (s292 * s467)
                s473 = along7 * r2yz * stiffness_weight
                s474 = along8 * r2yy * stiffness_weight
                s475 = s473 - s474
                s302 = s18 * ga
                s477 = along8 * r2yx * stiffness_weight
                s478 = along6 * r2yz * stiffness_weight
                s479 = s477 - s478
                s481 = along6 * r2yy * stiffness_weight
                s482 = along7 * r2yx * stiffness_weight
                s483 = s481 - s482
                s485 = (s19 * s475) + (s21 * s479) + (s23 * s483)
                s486 = s302 * s485
                s490 = along7 * r2zz * stiffness_weight
                s491 = along8 * r2zy * stiffness_weight
                s492 = s490 - s491
                s494 = along8 * r2zx * stiffness_weight
                s495 = along6 * r2zz * stiffness_weight
                s496 = s494 - s495
                s498 = along6 * r2zy * stiffness_weight
                s499 = along7 * r2zx * stiffness_weight
                s500 = s498 - s499
                s502 = (s19 * s492) + (s21 * s496) + (s23 * s500)
                s503 = s302 * s502
                s507 = ((s475 * s50) - (s486 * r2yx)) + ((s492 * s57) - (s503 * r2zx)) - ((s43 * s433) + (s469 * r2xx))
                s517 = ((s479 * s50) - (s486 * r2yy)) + ((s496 * s57) - (s503 * r2zy)) - ((s43 * s437) + (s469 * r2xy))
                s527 = ((s483 * s50) - (s486 * r2yz)) + ((s500 * s57) - (s503 * r2zz)) - ((s43 * s441) + (s469 * r2xz))
                scatter_add(blocks[slots[0 + j]][axis], splat(-1.0), (s507, s517, s527))
                scatter_add(blocks[slots[3 + j]][axis], splat(-1.0), (-s507, -s517, -s527))
                s547 = ((s454 * r2yx) + (s475 * v2x)) + ((s448 * r2yy) + (s479 * v2y)) + ((s446 * r2yz) + (s483 * v2z))
                s537 = ((s448 * r2yz) + (s483 * v2y)) - ((s446 * r2yy) + (s479 * v2z))
                mass_weight = live * system.mass_weight
                s554 = along6 * mass_weight
                s558 = ((s147 * s454) + (s537 * v2x)) + ((s475 * a2x) + (s554 * r2yx))
                s565 = ((s446 * r2yx) + (s475 * v2z)) - ((s454 * r2yz) + (s483 * v2x))
                s569 = along7 * mass_weight
                s573 = ((s153 * s448) + (s565 * v2y)) + ((s479 * a2y) + (s569 * r2yy))
                s580 = ((s454 * r2yy) + (s479 * v2x)) - ((s448 * r2yx) + (s475 * v2y))
                s584 = along8 * mass_weight
                s588 = ((s159 * s446) + (s580 * v2z)) + ((s483 * a2z) + (s584 * r2yz))
                s589 = s558 + s573 + s588
                s593 = ((s147 * s547) + (s537 * s63)) + ((s163 * s475) + (s589 * r2yx))
                s611 = ((s454 * r2zx) + (s492 * v2x)) + ((s448 * r2zy) + (s496 * v2y)) + ((s446 * r2zz) + (s500 * v2z))
                s601 = ((s448 * r2zz) + (s500 * v2y)) - ((s446 * r2zy) + (s496 * v2z))
                s621 = ((s170 * s454) + (s601 * v2x)) + ((s492 * a2x) + (s554 * r2zx))
                s628 = ((s446 * r2zx) + (s492 * v2z)) - ((s454 * r2zz) + (s500 * v2x))
                s635 = ((s176 * s448) + (s628 * v2y)) + ((s496 * a2y) + (s569 * r2zy))
                s642 = ((s454 * r2zy) + (s496 * v2x)) - ((s448 * r2zx) + (s492 * v2y))
                s649 = ((s182 * s446) + (s642 * v2z)) + ((s500 * a2z) + (s584 * r2zz))
                s650 = s621 + s635 + s649
                s654 = ((s170 * s611) + (s601 * s69)) + ((s186 * s492) + (s650 * r2zx))
                s672 = ((s433 * v2x) + (s454 * r2xx)) + ((s437 * v2y) + (s448 * r2xy)) + ((s441 * v2z) + (s446 * r2xz))
                s662 = ((s441 * v2y) + (s448 * r2xz)) - ((s437 * v2z) + (s446 * r2xy))
                s682 = ((s193 * s454) + (s662 * v2x)) + ((s433 * a2x) + (s554 * r2xx))
                s689 = ((s433 * v2z) + (s446 * r2xx)) - ((s441 * v2x) + (s454 * r2xz))
                s696 = ((s199 * s448) + (s689 * v2y)) + ((s437 * a2y) + (s569 * r2xy))
                s703 = ((s437 * v2x) + (s454 * r2xy)) - ((s433 * v2y) + (s448 * r2xx))
                s710 = ((s205 * s446) + (s703 * v2z)) + ((s441 * a2z) + (s584 * r2xz))
                s711 = s682 + s696 + s710
                s715 = ((s193 * s672) + (s662 * s75)) + ((s209 * s433) + (s711 * r2xx))
                s717 = (s593 * jy) + (s654 * jz) + (s715 * s77)
                s718 = ((s21 * s527) - (s23 * s517)) + s717
                s728 = ((s153 * s547) + (s565 * s63)) + ((s163 * s479) + (s589 * r2yy))
                s736 = ((s176 * s611) + (s628 * s69)) + ((s186 * s496) + (s650 * r2zy))
                s744 = ((s199 * s672) + (s689 * s75)) + ((s209 * s437) + (s711 * r2xy))
                s746 = (s728 * jy) + (s736 * jz) + (s744 * s77)
                s747 = ((s23 * s507) - (s19 * s527)) + s746
                s757 = ((s159 * s547) + (s580 * s63)) + ((s163 * s483) + (s589 * r2yz))
                s765 = ((s182 * s611) + (s642 * s69)) + ((s186 * s500) + (s650 * r2zz))
                s773 = ((s205 * s672) + (s703 * s75)) + ((s209 * s441) + (s711 * r2xz))
                s775 = (s757 * jy) + (s765 * jz) + (s77 * s773)
                s776 = ((s19 * s517) - (s21 * s507)) + s775
                scatter_add(blocks[slots[6 + j]][axis], splat(-1.0), (-s718, -s747, -s776))
    return 1


def measure(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        n0, n1, n2 = nodes[0], nodes[1], nodes[2]
        jy = parameters[5]
        r2yx = system.rotation[n2][1][0]
        v2x = v[n2][0]
        r2yy = system.rotation[n2][1][1]
        v2y = v[n2][1]
        r2yz = system.rotation[n2][1][2]
        v2z = v[n2][2]
        s63 = (r2yx * v2x) + (r2yy * v2y) + (r2yz * v2z)
        jz = parameters[6]
        r2zx = system.rotation[n2][2][0]
        r2zy = system.rotation[n2][2][1]
        r2zz = system.rotation[n2][2][2]
        s69 = (r2zx * v2x) + (r2zy * v2y) + (r2zz * v2z)
        r2xx = system.rotation[n2][0][0]
        r2xy = system.rotation[n2][0][1]
        r2xz = system.rotation[n2][0][2]
        s75 = (r2xx * v2x) + (r2xy * v2y) + (r2xz * v2z)
        mass = parameters[1]
        o1x = system.reference[1][0]
        v0x = v[n0][0]
        s79 = o1x + v0x
        o1y = system.reference[1][1]
        v0y = v[n0][1]
        s81 = o1y + v0y
        o1z = system.reference[1][2]
        v0z = v[n0][2]
        s83 = o1z + v0z
        s85 = (s79 * s79) + (s81 * s81) + (s83 * s83)
        v1x = v[n1][0]
        s87 = o1x + v1x
        v1y = v[n1][1]
        s89 = o1y + v1y
        v1z = v[n1][2]
        s91 = o1z + v1z
        s93 = (s87 * s87) + (s89 * s89) + (s91 * s91)
        s95 = 0.5 * ((s63 * s63) * jy) + 0.5 * ((s69 * s69) * jz) + 0.5 * ((s75 * s75) * (jy + jz)) + 0.25 * (s85 * mass) + 0.25 * (s93 * mass)
        system.kinetic += lane_sum(live * s95)
        gy = system.gravity[0][1]
        o0y = system.reference[0][1]
        q1y = q[n1][1]
        gz = system.gravity[0][2]
        o0z = system.reference[0][2]
        q1z = q[n1][2]
        gx = system.gravity[0][0]
        o0x = system.reference[0][0]
        q1x = q[n1][0]
        s14 = ((o0y + q1y) * gy) + ((o0z + q1z) * gz) + ((o0x + q1x) * gx)
        q0x = q[n0][0]
        q0y = q[n0][1]
        q0z = q[n0][2]
        s6 = ((o0x + q0x) * gx) + ((o0y + q0y) * gy) + ((o0z + q0z) * gz)
        rest = parameters[0]
        ea = parameters[2]
        s18 = 1.0 / rest
        s19 = q0x - q1x
        s21 = q0y - q1y
        s23 = q0z - q1z
        s25 = (s19 * r2xx) + (s21 * r2xy) + (s23 * r2xz)
        s27 = 1.0 + (s18 * s25)
        ga = parameters[3]
        s779 = s18 * s18
        s48 = (s19 * r2yx) + (s21 * r2yy) + (s23 * r2yz)
        s55 = (s19 * r2zx) + (s21 * r2zy) + (s23 * r2zz)
        s784 = ((s27 * s27) * ea) + (s779 * (s48 * s48) * ga) + (s779 * (s55 * s55) * ga)
        s786 = 0.5 * (s14 * mass) + 0.5 * (s6 * mass) - 0.5 * (s784 * rest)
        system.potential += lane_sum(live * -s786)
    return 1
