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
        mass = parameters[1]
        a0x = a[n0][0]
        o2x = system.reference[2][0]
        gx = system.gravity[0][0]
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
        s101 = 0.5 * ((a0x + o2x) * mass) - (s51 + s58 + 0.5 * s17 - s44)
        gy = system.gravity[0][1]
        s102 = gy * mass
        s103 = s43 * r2xy
        s104 = s50 * r2yy
        s105 = s57 * r2zy
        a0y = a[n0][1]
        o2y = system.reference[2][1]
        s110 = (s104 + s105 + 0.5 * s102 - s103) - 0.5 * ((a0y + o2y) * mass)
        gz = system.gravity[0][2]
        s111 = gz * mass
        s112 = s43 * r2xz
        s113 = s50 * r2yz
        s114 = s57 * r2zz
        a0z = a[n0][2]
        o2z = system.reference[2][2]
        s119 = (s113 + s114 + 0.5 * s111 - s112) - 0.5 * ((a0z + o2z) * mass)
        scatter_add(force[n0], live, (-s101, s110, s119))
        a1x = a[n1][0]
        s124 = (s44 + 0.5 * s17 - s51 - s58) - 0.5 * ((a1x + o2x) * mass)
        a1y = a[n1][1]
        s129 = (s103 + 0.5 * s102 - s104 - s105) - 0.5 * ((a1y + o2y) * mass)
        a1z = a[n1][2]
        s134 = (s112 + 0.5 * s111 - s113 - s114) - 0.5 * ((a1z + o2z) * mass)
        scatter_add(force[n1], live, (s124, s129, s134))
        s135 = s113 + s114 - s112
        s137 = s104 + s105 - s103
        jy = parameters[5]
        s149 = (r2yz * v2y) - (r2yy * v2z)
        s63 = (r2yx * v2x) + (r2yy * v2y) + (r2yz * v2z)
        a2x = a[n2][0]
        s155 = (r2yx * v2z) - (r2yz * v2x)
        a2y = a[n2][1]
        s161 = (r2yy * v2x) - (r2yx * v2y)
        a2z = a[n2][2]
        s165 = ((s149 * v2x) + (a2x * r2yx)) + ((s155 * v2y) + (a2y * r2yy)) + ((s161 * v2z) + (a2z * r2yz))
        s169 = ((s149 * s63) + (s165 * r2yx)) * jy
        jz = parameters[6]
        s172 = (r2zz * v2y) - (r2zy * v2z)
        s69 = (r2zx * v2x) + (r2zy * v2y) + (r2zz * v2z)
        s178 = (r2zx * v2z) - (r2zz * v2x)
        s184 = (r2zy * v2x) - (r2zx * v2y)
        s188 = ((s172 * v2x) + (a2x * r2zx)) + ((s178 * v2y) + (a2y * r2zy)) + ((s184 * v2z) + (a2z * r2zz))
        s192 = ((s172 * s69) + (s188 * r2zx)) * jz
        s195 = (r2xz * v2y) - (r2xy * v2z)
        s75 = (r2xx * v2x) + (r2xy * v2y) + (r2xz * v2z)
        s201 = (r2xx * v2z) - (r2xz * v2x)
        s207 = (r2xy * v2x) - (r2xx * v2y)
        s211 = ((s195 * v2x) + (a2x * r2xx)) + ((s201 * v2y) + (a2y * r2xy)) + ((s207 * v2z) + (a2z * r2xz))
        s77 = jy + jz
        s215 = ((s195 * s75) + (s211 * r2xx)) * s77
        s217 = ((s135 * s21) - (s137 * s23)) + (s169 + s192 + s215)
        s218 = s51 + s58 - s44
        s232 = ((s155 * s63) + (s165 * r2yy)) * jy
        s236 = ((s178 * s69) + (s188 * r2zy)) * jz
        s240 = ((s201 * s75) + (s211 * r2xy)) * s77
        s242 = ((s218 * s23) - (s135 * s19)) + (s232 + s236 + s240)
        s256 = ((s161 * s63) + (s165 * r2yz)) * jy
        s260 = ((s184 * s69) + (s188 * r2zz)) * jz
        s264 = ((s207 * s75) + (s211 * r2xz)) * s77
        s266 = ((s137 * s19) - (s21 * s218)) + (s256 + s260 + s264)
        scatter_add(force[n2], live, (-s217, -s242, -s266))
        scatter(batch.outputs[i], 0, -s43)
        if system.linearize:
            for column in range(0, 3):
                j, axis = divmod(column, 3)
                if slots[4 * j] == (0, 0, 0, 0):
                    continue
                along0 = 1.0 * (column == 0)
                mass_weight = live * system.mass_weight
                stiffness_weight = live * system.stiffness_weight
                s269 = along0 * stiffness_weight
                along1 = 1.0 * (column == 1)
                s271 = along1 * stiffness_weight
                along2 = 1.0 * (column == 2)
                s273 = along2 * stiffness_weight
                s275 = (s269 * r2xx) + (s271 * r2xy) + (s273 * r2xz)
                damping_weight = live * system.damping_weight
                s281 = (s271 * v2z) + (along0 * damping_weight) - (s273 * v2y)
                s286 = (s273 * v2x) + (along1 * damping_weight) - (s269 * v2z)
                s291 = (s269 * v2y) + (along2 * damping_weight) - (s271 * v2x)
                s293 = (s281 * r2xx) + (s286 * r2xy) + (s291 * r2xz)
                s296 = s18 * ba
                s298 = ((s18 * s275) * ea) + (s293 * s296)
                s303 = (s269 * r2yx) + (s271 * r2yy) + (s273 * r2yz)
                s306 = s18 * ga
                s307 = s303 * s306
                s312 = (s269 * r2zx) + (s271 * r2zy) + (s273 * r2zz)
                s315 = s306 * s312
                s317 = (s298 * r2xx) + (s307 * r2yx) + (s315 * r2zx)
                s318 = s317 + 0.5 * ((along0 * mass_weight) * mass)
                s322 = (s298 * r2xy) + (s307 * r2yy) + (s315 * r2zy)
                s325 = s322 + 0.5 * ((along1 * mass_weight) * mass)
                s329 = (s298 * r2xz) + (s307 * r2yz) + (s315 * r2zz)
                s332 = s329 + 0.5 * ((along2 * mass_weight) * mass)
                scatter_add(blocks[slots[0 + j]][axis], splat(-1.0), (-s318, -s325, -s332))
                scatter_add(blocks[slots[3 + j]][axis], splat(-1.0), (s317, s322, s329))
                s339 = ((s135 * s271) - (s21 * s329)) - ((s137 * s273) - (s23 * s322))
                s346 = ((s218 * s273) - (s23 * s317)) - ((s135 * s269) - (s19 * s329))
                s353 = ((s137 * s269) - (s19 * s322)) - ((s218 * s271) - (s21 * s317))
                scatter_add(blocks[slots[6 + j]][axis], splat(-1.0), (-s339, -s346, -s353))
            for column in range(3, 6):
                j, axis = divmod(column, 3)
                if slots[4 * j] == (0, 0, 0, 0):
                    continue
                along3 = 1.0 * (column == 3)
                stiffness_weight = live * system.stiffness_weight
                s354 = along3 * stiffness_weight
                along4 = 1.0 * (column == 4)
                s356 = along4 * stiffness_weight
                along5 = 1.0 * (column == 5)
                s358 = along5 * stiffness_weight
                s360 = (s354 * r2xx) + (s356 * r2xy) + (s358 * r2xz)
                s296 = s18 * ba
                damping_weight = live * system.damping_weight
                s366 = (s356 * v2z) + (along3 * damping_weight) - (s358 * v2y)
                s371 = (s358 * v2x) + (along4 * damping_weight) - (s354 * v2z)
                s376 = (s354 * v2y) + (along5 * damping_weight) - (s356 * v2x)
                s378 = (s366 * r2xx) + (s371 * r2xy) + (s376 * r2xz)
                s380 = ((s18 * s360) * ea) + (s296 * s378)
                s306 = s18 * ga
                s385 = (s354 * r2yx) + (s356 * r2yy) + (s358 * r2yz)
                s386 = s306 * s385
                s391 = (s354 * r2zx) + (s356 * r2zy) + (s358 * r2zz)
                s392 = s306 * s391
                s394 = (s380 * r2xx) + (s386 * r2yx) + (s392 * r2zx)
                s398 = (s380 * r2xy) + (s386 * r2yy) + (s392 * r2zy)
                s402 = (s380 * r2xz) + (s386 * r2yz) + (s392 * r2zz)
                scatter_add(blocks[slots[0 + j]][axis], splat(-1.0), (s394, s398, s402))
                mass_weight = live * system.mass_weight
                s405 = s394 + 0.5 * ((along3 * mass_weight) * mass)
                s408 = s398 + 0.5 * ((along4 * mass_weight) * mass)
                s411 = s402 + 0.5 * ((along5 * mass_weight) * mass)
                scatter_add(blocks[slots[3 + j]][axis], splat(-1.0), (-s405, -s408, -s411))
                s418 = ((s21 * s402) - (s135 * s356)) - ((s23 * s398) - (s137 * s358))
                s425 = ((s23 * s394) - (s218 * s358)) - ((s19 * s402) - (s135 * s354))
                s432 = ((s19 * s398) - (s137 * s354)) - ((s21 * s394) - (s218 * s356))
                scatter_add(blocks[slots[6 + j]][axis], splat(-1.0), (-s418, -s425, -s432))
            for column in range(6, 9):
                j, axis = divmod(column, 3)
                if slots[4 * j] == (0, 0, 0, 0):
                    continue
                along7 = 1.0 * (column == 7)
                stiffness_weight = live * system.stiffness_weight
                s433 = along7 * r2xz * stiffness_weight
                along8 = 1.0 * (column == 8)
                s434 = along8 * r2xy * stiffness_weight
                s435 = s433 - s434
                s437 = along8 * r2xx * stiffness_weight
                along6 = 1.0 * (column == 6)
                s438 = along6 * r2xz * stiffness_weight
                s439 = s437 - s438
                s441 = along6 * r2xy * stiffness_weight
                s442 = along7 * r2xx * stiffness_weight
                s443 = s441 - s442
                s445 = (s19 * s435) + (s21 * s439) + (s23 * s443)
                s296 = s18 * ba
                damping_weight = live * system.damping_weight
                s448 = along8 * damping_weight
                s450 = along7 * damping_weight
                s454 = ((s21 * s448) - (s23 * s450)) * r2xx
                s456 = along6 * damping_weight
                s461 = ((s23 * s456) - (s19 * s448)) * r2xy
                s467 = ((s19 * s450) - (s21 * s456)) * r2xz
                s469 = ((s31 * s435) + s454) + ((s35 * s439) + s461) + ((s39 * s443) + s467)
                s471 = ((s18 * s445) * ea) + (s296 * s469)
                s475 = along7 * r2yz * stiffness_weight
                s476 = along8 * r2yy * stiffness_weight
                s477 = s475 - s476
                s306 = s18 * ga
                s479 = along8 * r2yx * stiffness_weight
                s480 = along6 * r2yz * stiffness_weight
                s481 = s479 - s480
                s483 = along6 * r2yy * stiffness_weight
                s484 = along7 * r2yx * stiffness_weight
                s485 = s483 - s484
                s487 = (s19 * s477) + (s21 * s481) + (s23 * s485)
                s488 = s306 * s487
                s492 = along7 * r2zz * stiffness_weight
                s493 = along8 * r2zy * stiffness_weight
                s494 = s492 - s493
                s496 = along8 * r2zx * stiffness_weight
                s497 = along6 * r2zz * stiffness_weight
                s498 = s496 - s497
                s500 = along6 * r2zy * stiffness_weight
                s501 = along7 * r2zx * stiffness_weight
                s502 = s500 - s501
                s504 = (s19 * s494) + (s21 * s498) + (s23 * s502)
                s505 = s306 * s504
                s509 = ((s477 * s50) - (s488 * r2yx)) + ((s494 * s57) - (s505 * r2zx)) - ((s43 * s435) + (s471 * r2xx))
                s519 = ((s481 * s50) - (s488 * r2yy)) + ((s498 * s57) - (s505 * r2zy)) - ((s43 * s439) + (s471 * r2xy))
                s529 = ((s485 * s50) - (s488 * r2yz)) + ((s502 * s57) - (s505 * r2zz)) - ((s43 * s443) + (s471 * r2xz))
                scatter_add(blocks[slots[0 + j]][axis], splat(-1.0), (s509, s519, s529))
                scatter_add(blocks[slots[3 + j]][axis], splat(-1.0), (-s509, -s519, -s529))
                s549 = ((s456 * r2yx) + (s477 * v2x)) + ((s450 * r2yy) + (s481 * v2y)) + ((s448 * r2yz) + (s485 * v2z))
                s539 = ((s450 * r2yz) + (s485 * v2y)) - ((s448 * r2yy) + (s481 * v2z))
                mass_weight = live * system.mass_weight
                s556 = along6 * mass_weight
                s560 = ((s149 * s456) + (s539 * v2x)) + ((s477 * a2x) + (s556 * r2yx))
                s567 = ((s448 * r2yx) + (s477 * v2z)) - ((s456 * r2yz) + (s485 * v2x))
                s571 = along7 * mass_weight
                s575 = ((s155 * s450) + (s567 * v2y)) + ((s481 * a2y) + (s571 * r2yy))
                s582 = ((s456 * r2yy) + (s481 * v2x)) - ((s450 * r2yx) + (s477 * v2y))
                s586 = along8 * mass_weight
                s590 = ((s161 * s448) + (s582 * v2z)) + ((s485 * a2z) + (s586 * r2yz))
                s591 = s560 + s575 + s590
                s595 = ((s149 * s549) + (s539 * s63)) + ((s165 * s477) + (s591 * r2yx))
                s613 = ((s456 * r2zx) + (s494 * v2x)) + ((s450 * r2zy) + (s498 * v2y)) + ((s448 * r2zz) + (s502 * v2z))
                s603 = ((s450 * r2zz) + (s502 * v2y)) - ((s448 * r2zy) + (s498 * v2z))
                s623 = ((s172 * s456) + (s603 * v2x)) + ((s494 * a2x) + (s556 * r2zx))
                s630 = ((s448 * r2zx) + (s494 * v2z)) - ((s456 * r2zz) + (s502 * v2x))
                s637 = ((s178 * s450) + (s630 * v2y)) + ((s498 * a2y) + (s571 * r2zy))
                s644 = ((s456 * r2zy) + (s498 * v2x)) - ((s450 * r2zx) + (s494 * v2y))
                s651 = ((s184 * s448) + (s644 * v2z)) + ((s502 * a2z) + (s586 * r2zz))
                s652 = s623 + s637 + s651
                s656 = ((s172 * s613) + (s603 * s69)) + ((s188 * s494) + (s652 * r2zx))
                s674 = ((s435 * v2x) + (s456 * r2xx)) + ((s439 * v2y) + (s450 * r2xy)) + ((s443 * v2z) + (s448 * r2xz))
                s664 = ((s443 * v2y) + (s450 * r2xz)) - ((s439 * v2z) + (s448 * r2xy))
                s684 = ((s195 * s456) + (s664 * v2x)) + ((s435 * a2x) + (s556 * r2xx))
                s691 = ((s435 * v2z) + (s448 * r2xx)) - ((s443 * v2x) + (s456 * r2xz))
                s698 = ((s201 * s450) + (s691 * v2y)) + ((s439 * a2y) + (s571 * r2xy))
                s705 = ((s439 * v2x) + (s456 * r2xy)) - ((s435 * v2y) + (s450 * r2xx))
                s712 = ((s207 * s448) + (s705 * v2z)) + ((s443 * a2z) + (s586 * r2xz))
                s713 = s684 + s698 + s712
                s717 = ((s195 * s674) + (s664 * s75)) + ((s211 * s435) + (s713 * r2xx))
                s719 = (s595 * jy) + (s656 * jz) + (s717 * s77)
                s720 = ((s21 * s529) - (s23 * s519)) + s719
                s730 = ((s155 * s549) + (s567 * s63)) + ((s165 * s481) + (s591 * r2yy))
                s738 = ((s178 * s613) + (s630 * s69)) + ((s188 * s498) + (s652 * r2zy))
                s746 = ((s201 * s674) + (s691 * s75)) + ((s211 * s439) + (s713 * r2xy))
                s748 = (s730 * jy) + (s738 * jz) + (s746 * s77)
                s749 = ((s23 * s509) - (s19 * s529)) + s748
                s759 = ((s161 * s549) + (s582 * s63)) + ((s165 * s485) + (s591 * r2yz))
                s767 = ((s184 * s613) + (s644 * s69)) + ((s188 * s502) + (s652 * r2zz))
                s775 = ((s207 * s674) + (s705 * s75)) + ((s211 * s443) + (s713 * r2xz))
                s777 = (s759 * jy) + (s767 * jz) + (s77 * s775)
                s778 = ((s19 * s519) - (s21 * s509)) + s777
                scatter_add(blocks[slots[6 + j]][axis], splat(-1.0), (-s720, -s749, -s778))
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
        s95 = ((s63 * s63) * jy) + ((s69 * s69) * jz) + ((s75 * s75) * (jy + jz))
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
        s97 = 0.5 * s95 + 0.25 * ((s85 * mass) + (s93 * mass))
        system.kinetic += lane_sum(live * s97)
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
        s781 = s18 * s18
        s48 = (s19 * r2yx) + (s21 * r2yy) + (s23 * r2yz)
        s55 = (s19 * r2zx) + (s21 * r2zy) + (s23 * r2zz)
        s786 = ((s27 * s27) * ea) + (s781 * (s48 * s48) * ga) + (s781 * (s55 * s55) * ga)
        s788 = (s14 * mass) + (s6 * mass) - (s786 * rest)
        system.potential += lane_sum(live * -0.5 * s788)
    return 1
