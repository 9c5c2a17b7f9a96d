# Rope: 200 masses on springs, with limits to each length and each bend. The springs set the scale.
dimensions: 2
gravity: 0
parameters:
  rebound: {fit: 0.5}
bodies:
  p0: {kind: particle, mass: {fit: 0.2}, position: [0.05, 0]}
  p1: {kind: particle, mass: {fit: 0.2}, position: [0.10, 0]}
  p2: {kind: particle, mass: {fit: 0.2}, position: [0.15, 0]}
  p3: {kind: particle, mass: {fit: 0.2}, position: [0.20, 0]}
  p4: {kind: particle, mass: {fit: 0.2}, position: [0.25, 0]}
  p5: {kind: particle, mass: {fit: 0.2}, position: [0.30, 0]}
  p6: {kind: particle, mass: {fit: 0.2}, position: [0.35, 0]}
  p7: {kind: particle, mass: {fit: 0.2}, position: [0.40, 0]}
  p8: {kind: particle, mass: {fit: 0.2}, position: [0.45, 0]}
  p9: {kind: particle, mass: {fit: 0.2}, position: [0.50, 0]}
  p10: {kind: particle, mass: {fit: 0.2}, position: [0.55, 0]}
  p11: {kind: particle, mass: {fit: 0.2}, position: [0.60, 0]}
  p12: {kind: particle, mass: {fit: 0.2}, position: [0.65, 0]}
  p13: {kind: particle, mass: {fit: 0.2}, position: [0.70, 0]}
  p14: {kind: particle, mass: {fit: 0.2}, position: [0.75, 0]}
  p15: {kind: particle, mass: {fit: 0.2}, position: [0.80, 0]}
  p16: {kind: particle, mass: {fit: 0.2}, position: [0.85, 0]}
  p17: {kind: particle, mass: {fit: 0.2}, position: [0.90, 0]}
  p18: {kind: particle, mass: {fit: 0.2}, position: [0.95, 0]}
  p19: {kind: particle, mass: {fit: 0.2}, position: [1.00, 0]}
  p20: {kind: particle, mass: {fit: 0.2}, position: [1.05, 0]}
  p21: {kind: particle, mass: {fit: 0.2}, position: [1.10, 0]}
  p22: {kind: particle, mass: {fit: 0.2}, position: [1.15, 0]}
  p23: {kind: particle, mass: {fit: 0.2}, position: [1.20, 0]}
  p24: {kind: particle, mass: {fit: 0.2}, position: [1.25, 0]}
  p25: {kind: particle, mass: {fit: 0.2}, position: [1.30, 0]}
  p26: {kind: particle, mass: {fit: 0.2}, position: [1.35, 0]}
  p27: {kind: particle, mass: {fit: 0.2}, position: [1.40, 0]}
  p28: {kind: particle, mass: {fit: 0.2}, position: [1.45, 0]}
  p29: {kind: particle, mass: {fit: 0.2}, position: [1.50, 0]}
  p30: {kind: particle, mass: {fit: 0.2}, position: [1.55, 0]}
  p31: {kind: particle, mass: {fit: 0.2}, position: [1.60, 0]}
  p32: {kind: particle, mass: {fit: 0.2}, position: [1.65, 0]}
  p33: {kind: particle, mass: {fit: 0.2}, position: [1.70, 0]}
  p34: {kind: particle, mass: {fit: 0.2}, position: [1.75, 0]}
  p35: {kind: particle, mass: {fit: 0.2}, position: [1.80, 0]}
  p36: {kind: particle, mass: {fit: 0.2}, position: [1.85, 0]}
  p37: {kind: particle, mass: {fit: 0.2}, position: [1.90, 0]}
  p38: {kind: particle, mass: {fit: 0.2}, position: [1.95, 0]}
  p39: {kind: particle, mass: {fit: 0.2}, position: [2.00, 0]}
  p40: {kind: particle, mass: {fit: 0.2}, position: [2.05, 0]}
  p41: {kind: particle, mass: {fit: 0.2}, position: [2.10, 0]}
  p42: {kind: particle, mass: {fit: 0.2}, position: [2.15, 0]}
  p43: {kind: particle, mass: {fit: 0.2}, position: [2.20, 0]}
  p44: {kind: particle, mass: {fit: 0.2}, position: [2.25, 0]}
  p45: {kind: particle, mass: {fit: 0.2}, position: [2.30, 0]}
  p46: {kind: particle, mass: {fit: 0.2}, position: [2.35, 0]}
  p47: {kind: particle, mass: {fit: 0.2}, position: [2.40, 0]}
  p48: {kind: particle, mass: {fit: 0.2}, position: [2.45, 0]}
  p49: {kind: particle, mass: {fit: 0.2}, position: [2.50, 0]}
  p50: {kind: particle, mass: {fit: 0.2}, position: [2.55, 0]}
  p51: {kind: particle, mass: {fit: 0.2}, position: [2.60, 0]}
  p52: {kind: particle, mass: {fit: 0.2}, position: [2.65, 0]}
  p53: {kind: particle, mass: {fit: 0.2}, position: [2.70, 0]}
  p54: {kind: particle, mass: {fit: 0.2}, position: [2.75, 0]}
  p55: {kind: particle, mass: {fit: 0.2}, position: [2.80, 0]}
  p56: {kind: particle, mass: {fit: 0.2}, position: [2.85, 0]}
  p57: {kind: particle, mass: {fit: 0.2}, position: [2.90, 0]}
  p58: {kind: particle, mass: {fit: 0.2}, position: [2.95, 0]}
  p59: {kind: particle, mass: {fit: 0.2}, position: [3.00, 0]}
  p60: {kind: particle, mass: {fit: 0.2}, position: [3.05, 0]}
  p61: {kind: particle, mass: {fit: 0.2}, position: [3.10, 0]}
  p62: {kind: particle, mass: {fit: 0.2}, position: [3.15, 0]}
  p63: {kind: particle, mass: {fit: 0.2}, position: [3.20, 0]}
  p64: {kind: particle, mass: {fit: 0.2}, position: [3.25, 0]}
  p65: {kind: particle, mass: {fit: 0.2}, position: [3.30, 0]}
  p66: {kind: particle, mass: {fit: 0.2}, position: [3.35, 0]}
  p67: {kind: particle, mass: {fit: 0.2}, position: [3.40, 0]}
  p68: {kind: particle, mass: {fit: 0.2}, position: [3.45, 0]}
  p69: {kind: particle, mass: {fit: 0.2}, position: [3.50, 0]}
  p70: {kind: particle, mass: {fit: 0.2}, position: [3.55, 0]}
  p71: {kind: particle, mass: {fit: 0.2}, position: [3.60, 0]}
  p72: {kind: particle, mass: {fit: 0.2}, position: [3.65, 0]}
  p73: {kind: particle, mass: {fit: 0.2}, position: [3.70, 0]}
  p74: {kind: particle, mass: {fit: 0.2}, position: [3.75, 0]}
  p75: {kind: particle, mass: {fit: 0.2}, position: [3.80, 0]}
  p76: {kind: particle, mass: {fit: 0.2}, position: [3.85, 0]}
  p77: {kind: particle, mass: {fit: 0.2}, position: [3.90, 0]}
  p78: {kind: particle, mass: {fit: 0.2}, position: [3.95, 0]}
  p79: {kind: particle, mass: {fit: 0.2}, position: [4.00, 0]}
  p80: {kind: particle, mass: {fit: 0.2}, position: [4.05, 0]}
  p81: {kind: particle, mass: {fit: 0.2}, position: [4.10, 0]}
  p82: {kind: particle, mass: {fit: 0.2}, position: [4.15, 0]}
  p83: {kind: particle, mass: {fit: 0.2}, position: [4.20, 0]}
  p84: {kind: particle, mass: {fit: 0.2}, position: [4.25, 0]}
  p85: {kind: particle, mass: {fit: 0.2}, position: [4.30, 0]}
  p86: {kind: particle, mass: {fit: 0.2}, position: [4.35, 0]}
  p87: {kind: particle, mass: {fit: 0.2}, position: [4.40, 0]}
  p88: {kind: particle, mass: {fit: 0.2}, position: [4.45, 0]}
  p89: {kind: particle, mass: {fit: 0.2}, position: [4.50, 0]}
  p90: {kind: particle, mass: {fit: 0.2}, position: [4.55, 0]}
  p91: {kind: particle, mass: {fit: 0.2}, position: [4.60, 0]}
  p92: {kind: particle, mass: {fit: 0.2}, position: [4.65, 0]}
  p93: {kind: particle, mass: {fit: 0.2}, position: [4.70, 0]}
  p94: {kind: particle, mass: {fit: 0.2}, position: [4.75, 0]}
  p95: {kind: particle, mass: {fit: 0.2}, position: [4.80, 0]}
  p96: {kind: particle, mass: {fit: 0.2}, position: [4.85, 0]}
  p97: {kind: particle, mass: {fit: 0.2}, position: [4.90, 0]}
  p98: {kind: particle, mass: {fit: 0.2}, position: [4.95, 0]}
  p99: {kind: particle, mass: {fit: 0.2}, position: [5.00, 0]}
  p100: {kind: particle, mass: {fit: 0.2}, position: [5.05, 0]}
  p101: {kind: particle, mass: {fit: 0.2}, position: [5.10, 0]}
  p102: {kind: particle, mass: {fit: 0.2}, position: [5.15, 0]}
  p103: {kind: particle, mass: {fit: 0.2}, position: [5.20, 0]}
  p104: {kind: particle, mass: {fit: 0.2}, position: [5.25, 0]}
  p105: {kind: particle, mass: {fit: 0.2}, position: [5.30, 0]}
  p106: {kind: particle, mass: {fit: 0.2}, position: [5.35, 0]}
  p107: {kind: particle, mass: {fit: 0.2}, position: [5.40, 0]}
  p108: {kind: particle, mass: {fit: 0.2}, position: [5.45, 0]}
  p109: {kind: particle, mass: {fit: 0.2}, position: [5.50, 0]}
  p110: {kind: particle, mass: {fit: 0.2}, position: [5.55, 0]}
  p111: {kind: particle, mass: {fit: 0.2}, position: [5.60, 0]}
  p112: {kind: particle, mass: {fit: 0.2}, position: [5.65, 0]}
  p113: {kind: particle, mass: {fit: 0.2}, position: [5.70, 0]}
  p114: {kind: particle, mass: {fit: 0.2}, position: [5.75, 0]}
  p115: {kind: particle, mass: {fit: 0.2}, position: [5.80, 0]}
  p116: {kind: particle, mass: {fit: 0.2}, position: [5.85, 0]}
  p117: {kind: particle, mass: {fit: 0.2}, position: [5.90, 0]}
  p118: {kind: particle, mass: {fit: 0.2}, position: [5.95, 0]}
  p119: {kind: particle, mass: {fit: 0.2}, position: [6.00, 0]}
  p120: {kind: particle, mass: {fit: 0.2}, position: [6.05, 0]}
  p121: {kind: particle, mass: {fit: 0.2}, position: [6.10, 0]}
  p122: {kind: particle, mass: {fit: 0.2}, position: [6.15, 0]}
  p123: {kind: particle, mass: {fit: 0.2}, position: [6.20, 0]}
  p124: {kind: particle, mass: {fit: 0.2}, position: [6.25, 0]}
  p125: {kind: particle, mass: {fit: 0.2}, position: [6.30, 0]}
  p126: {kind: particle, mass: {fit: 0.2}, position: [6.35, 0]}
  p127: {kind: particle, mass: {fit: 0.2}, position: [6.40, 0]}
  p128: {kind: particle, mass: {fit: 0.2}, position: [6.45, 0]}
  p129: {kind: particle, mass: {fit: 0.2}, position: [6.50, 0]}
  p130: {kind: particle, mass: {fit: 0.2}, position: [6.55, 0]}
  p131: {kind: particle, mass: {fit: 0.2}, position: [6.60, 0]}
  p132: {kind: particle, mass: {fit: 0.2}, position: [6.65, 0]}
  p133: {kind: particle, mass: {fit: 0.2}, position: [6.70, 0]}
  p134: {kind: particle, mass: {fit: 0.2}, position: [6.75, 0]}
  p135: {kind: particle, mass: {fit: 0.2}, position: [6.80, 0]}
  p136: {kind: particle, mass: {fit: 0.2}, position: [6.85, 0]}
  p137: {kind: particle, mass: {fit: 0.2}, position: [6.90, 0]}
  p138: {kind: particle, mass: {fit: 0.2}, position: [6.95, 0]}
  p139: {kind: particle, mass: {fit: 0.2}, position: [7.00, 0]}
  p140: {kind: particle, mass: {fit: 0.2}, position: [7.05, 0]}
  p141: {kind: particle, mass: {fit: 0.2}, position: [7.10, 0]}
  p142: {kind: particle, mass: {fit: 0.2}, position: [7.15, 0]}
  p143: {kind: particle, mass: {fit: 0.2}, position: [7.20, 0]}
  p144: {kind: particle, mass: {fit: 0.2}, position: [7.25, 0]}
  p145: {kind: particle, mass: {fit: 0.2}, position: [7.30, 0]}
  p146: {kind: particle, mass: {fit: 0.2}, position: [7.35, 0]}
  p147: {kind: particle, mass: {fit: 0.2}, position: [7.40, 0]}
  p148: {kind: particle, mass: {fit: 0.2}, position: [7.45, 0]}
  p149: {kind: particle, mass: {fit: 0.2}, position: [7.50, 0]}
  p150: {kind: particle, mass: {fit: 0.2}, position: [7.55, 0]}
  p151: {kind: particle, mass: {fit: 0.2}, position: [7.60, 0]}
  p152: {kind: particle, mass: {fit: 0.2}, position: [7.65, 0]}
  p153: {kind: particle, mass: {fit: 0.2}, position: [7.70, 0]}
  p154: {kind: particle, mass: {fit: 0.2}, position: [7.75, 0]}
  p155: {kind: particle, mass: {fit: 0.2}, position: [7.80, 0]}
  p156: {kind: particle, mass: {fit: 0.2}, position: [7.85, 0]}
  p157: {kind: particle, mass: {fit: 0.2}, position: [7.90, 0]}
  p158: {kind: particle, mass: {fit: 0.2}, position: [7.95, 0]}
  p159: {kind: particle, mass: {fit: 0.2}, position: [8.00, 0]}
  p160: {kind: particle, mass: {fit: 0.2}, position: [8.05, 0]}
  p161: {kind: particle, mass: {fit: 0.2}, position: [8.10, 0]}
  p162: {kind: particle, mass: {fit: 0.2}, position: [8.15, 0]}
  p163: {kind: particle, mass: {fit: 0.2}, position: [8.20, 0]}
  p164: {kind: particle, mass: {fit: 0.2}, position: [8.25, 0]}
  p165: {kind: particle, mass: {fit: 0.2}, position: [8.30, 0]}
  p166: {kind: particle, mass: {fit: 0.2}, position: [8.35, 0]}
  p167: {kind: particle, mass: {fit: 0.2}, position: [8.40, 0]}
  p168: {kind: particle, mass: {fit: 0.2}, position: [8.45, 0]}
  p169: {kind: particle, mass: {fit: 0.2}, position: [8.50, 0]}
  p170: {kind: particle, mass: {fit: 0.2}, position: [8.55, 0]}
  p171: {kind: particle, mass: {fit: 0.2}, position: [8.60, 0]}
  p172: {kind: particle, mass: {fit: 0.2}, position: [8.65, 0]}
  p173: {kind: particle, mass: {fit: 0.2}, position: [8.70, 0]}
  p174: {kind: particle, mass: {fit: 0.2}, position: [8.75, 0]}
  p175: {kind: particle, mass: {fit: 0.2}, position: [8.80, 0]}
  p176: {kind: particle, mass: {fit: 0.2}, position: [8.85, 0]}
  p177: {kind: particle, mass: {fit: 0.2}, position: [8.90, 0]}
  p178: {kind: particle, mass: {fit: 0.2}, position: [8.95, 0]}
  p179: {kind: particle, mass: {fit: 0.2}, position: [9.00, 0]}
  p180: {kind: particle, mass: {fit: 0.2}, position: [9.05, 0]}
  p181: {kind: particle, mass: {fit: 0.2}, position: [9.10, 0]}
  p182: {kind: particle, mass: {fit: 0.2}, position: [9.15, 0]}
  p183: {kind: particle, mass: {fit: 0.2}, position: [9.20, 0]}
  p184: {kind: particle, mass: {fit: 0.2}, position: [9.25, 0]}
  p185: {kind: particle, mass: {fit: 0.2}, position: [9.30, 0]}
  p186: {kind: particle, mass: {fit: 0.2}, position: [9.35, 0]}
  p187: {kind: particle, mass: {fit: 0.2}, position: [9.40, 0]}
  p188: {kind: particle, mass: {fit: 0.2}, position: [9.45, 0]}
  p189: {kind: particle, mass: {fit: 0.2}, position: [9.50, 0]}
  p190: {kind: particle, mass: {fit: 0.2}, position: [9.55, 0]}
  p191: {kind: particle, mass: {fit: 0.2}, position: [9.60, 0]}
  p192: {kind: particle, mass: {fit: 0.2}, position: [9.65, 0]}
  p193: {kind: particle, mass: {fit: 0.2}, position: [9.70, 0]}
  p194: {kind: particle, mass: {fit: 0.2}, position: [9.75, 0]}
  p195: {kind: particle, mass: {fit: 0.2}, position: [9.80, 0]}
  p196: {kind: particle, mass: {fit: 0.2}, position: [9.85, 0]}
  p197: {kind: particle, mass: {fit: 0.2}, position: [9.90, 0]}
  p198: {kind: particle, mass: {fit: 0.2}, position: [9.95, 0]}
  p199: {kind: particle, mass: {fit: 0.2}, position: [10.00, 0]}
joints:
  link0: &link {kind: rod, between: [world, p0], limits: [0.04, 0.06], restitution: rebound}
  link1: {<<: *link, between: [p0, p1]}
  link2: {<<: *link, between: [p1, p2]}
  link3: {<<: *link, between: [p2, p3]}
  link4: {<<: *link, between: [p3, p4]}
  link5: {<<: *link, between: [p4, p5]}
  link6: {<<: *link, between: [p5, p6]}
  link7: {<<: *link, between: [p6, p7]}
  link8: {<<: *link, between: [p7, p8]}
  link9: {<<: *link, between: [p8, p9]}
  link10: {<<: *link, between: [p9, p10]}
  link11: {<<: *link, between: [p10, p11]}
  link12: {<<: *link, between: [p11, p12]}
  link13: {<<: *link, between: [p12, p13]}
  link14: {<<: *link, between: [p13, p14]}
  link15: {<<: *link, between: [p14, p15]}
  link16: {<<: *link, between: [p15, p16]}
  link17: {<<: *link, between: [p16, p17]}
  link18: {<<: *link, between: [p17, p18]}
  link19: {<<: *link, between: [p18, p19]}
  link20: {<<: *link, between: [p19, p20]}
  link21: {<<: *link, between: [p20, p21]}
  link22: {<<: *link, between: [p21, p22]}
  link23: {<<: *link, between: [p22, p23]}
  link24: {<<: *link, between: [p23, p24]}
  link25: {<<: *link, between: [p24, p25]}
  link26: {<<: *link, between: [p25, p26]}
  link27: {<<: *link, between: [p26, p27]}
  link28: {<<: *link, between: [p27, p28]}
  link29: {<<: *link, between: [p28, p29]}
  link30: {<<: *link, between: [p29, p30]}
  link31: {<<: *link, between: [p30, p31]}
  link32: {<<: *link, between: [p31, p32]}
  link33: {<<: *link, between: [p32, p33]}
  link34: {<<: *link, between: [p33, p34]}
  link35: {<<: *link, between: [p34, p35]}
  link36: {<<: *link, between: [p35, p36]}
  link37: {<<: *link, between: [p36, p37]}
  link38: {<<: *link, between: [p37, p38]}
  link39: {<<: *link, between: [p38, p39]}
  link40: {<<: *link, between: [p39, p40]}
  link41: {<<: *link, between: [p40, p41]}
  link42: {<<: *link, between: [p41, p42]}
  link43: {<<: *link, between: [p42, p43]}
  link44: {<<: *link, between: [p43, p44]}
  link45: {<<: *link, between: [p44, p45]}
  link46: {<<: *link, between: [p45, p46]}
  link47: {<<: *link, between: [p46, p47]}
  link48: {<<: *link, between: [p47, p48]}
  link49: {<<: *link, between: [p48, p49]}
  link50: {<<: *link, between: [p49, p50]}
  link51: {<<: *link, between: [p50, p51]}
  link52: {<<: *link, between: [p51, p52]}
  link53: {<<: *link, between: [p52, p53]}
  link54: {<<: *link, between: [p53, p54]}
  link55: {<<: *link, between: [p54, p55]}
  link56: {<<: *link, between: [p55, p56]}
  link57: {<<: *link, between: [p56, p57]}
  link58: {<<: *link, between: [p57, p58]}
  link59: {<<: *link, between: [p58, p59]}
  link60: {<<: *link, between: [p59, p60]}
  link61: {<<: *link, between: [p60, p61]}
  link62: {<<: *link, between: [p61, p62]}
  link63: {<<: *link, between: [p62, p63]}
  link64: {<<: *link, between: [p63, p64]}
  link65: {<<: *link, between: [p64, p65]}
  link66: {<<: *link, between: [p65, p66]}
  link67: {<<: *link, between: [p66, p67]}
  link68: {<<: *link, between: [p67, p68]}
  link69: {<<: *link, between: [p68, p69]}
  link70: {<<: *link, between: [p69, p70]}
  link71: {<<: *link, between: [p70, p71]}
  link72: {<<: *link, between: [p71, p72]}
  link73: {<<: *link, between: [p72, p73]}
  link74: {<<: *link, between: [p73, p74]}
  link75: {<<: *link, between: [p74, p75]}
  link76: {<<: *link, between: [p75, p76]}
  link77: {<<: *link, between: [p76, p77]}
  link78: {<<: *link, between: [p77, p78]}
  link79: {<<: *link, between: [p78, p79]}
  link80: {<<: *link, between: [p79, p80]}
  link81: {<<: *link, between: [p80, p81]}
  link82: {<<: *link, between: [p81, p82]}
  link83: {<<: *link, between: [p82, p83]}
  link84: {<<: *link, between: [p83, p84]}
  link85: {<<: *link, between: [p84, p85]}
  link86: {<<: *link, between: [p85, p86]}
  link87: {<<: *link, between: [p86, p87]}
  link88: {<<: *link, between: [p87, p88]}
  link89: {<<: *link, between: [p88, p89]}
  link90: {<<: *link, between: [p89, p90]}
  link91: {<<: *link, between: [p90, p91]}
  link92: {<<: *link, between: [p91, p92]}
  link93: {<<: *link, between: [p92, p93]}
  link94: {<<: *link, between: [p93, p94]}
  link95: {<<: *link, between: [p94, p95]}
  link96: {<<: *link, between: [p95, p96]}
  link97: {<<: *link, between: [p96, p97]}
  link98: {<<: *link, between: [p97, p98]}
  link99: {<<: *link, between: [p98, p99]}
  link100: {<<: *link, between: [p99, p100]}
  link101: {<<: *link, between: [p100, p101]}
  link102: {<<: *link, between: [p101, p102]}
  link103: {<<: *link, between: [p102, p103]}
  link104: {<<: *link, between: [p103, p104]}
  link105: {<<: *link, between: [p104, p105]}
  link106: {<<: *link, between: [p105, p106]}
  link107: {<<: *link, between: [p106, p107]}
  link108: {<<: *link, between: [p107, p108]}
  link109: {<<: *link, between: [p108, p109]}
  link110: {<<: *link, between: [p109, p110]}
  link111: {<<: *link, between: [p110, p111]}
  link112: {<<: *link, between: [p111, p112]}
  link113: {<<: *link, between: [p112, p113]}
  link114: {<<: *link, between: [p113, p114]}
  link115: {<<: *link, between: [p114, p115]}
  link116: {<<: *link, between: [p115, p116]}
  link117: {<<: *link, between: [p116, p117]}
  link118: {<<: *link, between: [p117, p118]}
  link119: {<<: *link, between: [p118, p119]}
  link120: {<<: *link, between: [p119, p120]}
  link121: {<<: *link, between: [p120, p121]}
  link122: {<<: *link, between: [p121, p122]}
  link123: {<<: *link, between: [p122, p123]}
  link124: {<<: *link, between: [p123, p124]}
  link125: {<<: *link, between: [p124, p125]}
  link126: {<<: *link, between: [p125, p126]}
  link127: {<<: *link, between: [p126, p127]}
  link128: {<<: *link, between: [p127, p128]}
  link129: {<<: *link, between: [p128, p129]}
  link130: {<<: *link, between: [p129, p130]}
  link131: {<<: *link, between: [p130, p131]}
  link132: {<<: *link, between: [p131, p132]}
  link133: {<<: *link, between: [p132, p133]}
  link134: {<<: *link, between: [p133, p134]}
  link135: {<<: *link, between: [p134, p135]}
  link136: {<<: *link, between: [p135, p136]}
  link137: {<<: *link, between: [p136, p137]}
  link138: {<<: *link, between: [p137, p138]}
  link139: {<<: *link, between: [p138, p139]}
  link140: {<<: *link, between: [p139, p140]}
  link141: {<<: *link, between: [p140, p141]}
  link142: {<<: *link, between: [p141, p142]}
  link143: {<<: *link, between: [p142, p143]}
  link144: {<<: *link, between: [p143, p144]}
  link145: {<<: *link, between: [p144, p145]}
  link146: {<<: *link, between: [p145, p146]}
  link147: {<<: *link, between: [p146, p147]}
  link148: {<<: *link, between: [p147, p148]}
  link149: {<<: *link, between: [p148, p149]}
  link150: {<<: *link, between: [p149, p150]}
  link151: {<<: *link, between: [p150, p151]}
  link152: {<<: *link, between: [p151, p152]}
  link153: {<<: *link, between: [p152, p153]}
  link154: {<<: *link, between: [p153, p154]}
  link155: {<<: *link, between: [p154, p155]}
  link156: {<<: *link, between: [p155, p156]}
  link157: {<<: *link, between: [p156, p157]}
  link158: {<<: *link, between: [p157, p158]}
  link159: {<<: *link, between: [p158, p159]}
  link160: {<<: *link, between: [p159, p160]}
  link161: {<<: *link, between: [p160, p161]}
  link162: {<<: *link, between: [p161, p162]}
  link163: {<<: *link, between: [p162, p163]}
  link164: {<<: *link, between: [p163, p164]}
  link165: {<<: *link, between: [p164, p165]}
  link166: {<<: *link, between: [p165, p166]}
  link167: {<<: *link, between: [p166, p167]}
  link168: {<<: *link, between: [p167, p168]}
  link169: {<<: *link, between: [p168, p169]}
  link170: {<<: *link, between: [p169, p170]}
  link171: {<<: *link, between: [p170, p171]}
  link172: {<<: *link, between: [p171, p172]}
  link173: {<<: *link, between: [p172, p173]}
  link174: {<<: *link, between: [p173, p174]}
  link175: {<<: *link, between: [p174, p175]}
  link176: {<<: *link, between: [p175, p176]}
  link177: {<<: *link, between: [p176, p177]}
  link178: {<<: *link, between: [p177, p178]}
  link179: {<<: *link, between: [p178, p179]}
  link180: {<<: *link, between: [p179, p180]}
  link181: {<<: *link, between: [p180, p181]}
  link182: {<<: *link, between: [p181, p182]}
  link183: {<<: *link, between: [p182, p183]}
  link184: {<<: *link, between: [p183, p184]}
  link185: {<<: *link, between: [p184, p185]}
  link186: {<<: *link, between: [p185, p186]}
  link187: {<<: *link, between: [p186, p187]}
  link188: {<<: *link, between: [p187, p188]}
  link189: {<<: *link, between: [p188, p189]}
  link190: {<<: *link, between: [p189, p190]}
  link191: {<<: *link, between: [p190, p191]}
  link192: {<<: *link, between: [p191, p192]}
  link193: {<<: *link, between: [p192, p193]}
  link194: {<<: *link, between: [p193, p194]}
  link195: {<<: *link, between: [p194, p195]}
  link196: {<<: *link, between: [p195, p196]}
  link197: {<<: *link, between: [p196, p197]}
  link198: {<<: *link, between: [p197, p198]}
  link199: {<<: *link, between: [p198, p199]}
  bend0: &bend {kind: bend, between: [world, p0, p1], limits: [-0.3, 0.3], restitution: rebound}
  bend1: {<<: *bend, between: [p0, p1, p2]}
  bend2: {<<: *bend, between: [p1, p2, p3]}
  bend3: {<<: *bend, between: [p2, p3, p4]}
  bend4: {<<: *bend, between: [p3, p4, p5]}
  bend5: {<<: *bend, between: [p4, p5, p6]}
  bend6: {<<: *bend, between: [p5, p6, p7]}
  bend7: {<<: *bend, between: [p6, p7, p8]}
  bend8: {<<: *bend, between: [p7, p8, p9]}
  bend9: {<<: *bend, between: [p8, p9, p10]}
  bend10: {<<: *bend, between: [p9, p10, p11]}
  bend11: {<<: *bend, between: [p10, p11, p12]}
  bend12: {<<: *bend, between: [p11, p12, p13]}
  bend13: {<<: *bend, between: [p12, p13, p14]}
  bend14: {<<: *bend, between: [p13, p14, p15]}
  bend15: {<<: *bend, between: [p14, p15, p16]}
  bend16: {<<: *bend, between: [p15, p16, p17]}
  bend17: {<<: *bend, between: [p16, p17, p18]}
  bend18: {<<: *bend, between: [p17, p18, p19]}
  bend19: {<<: *bend, between: [p18, p19, p20]}
  bend20: {<<: *bend, between: [p19, p20, p21]}
  bend21: {<<: *bend, between: [p20, p21, p22]}
  bend22: {<<: *bend, between: [p21, p22, p23]}
  bend23: {<<: *bend, between: [p22, p23, p24]}
  bend24: {<<: *bend, between: [p23, p24, p25]}
  bend25: {<<: *bend, between: [p24, p25, p26]}
  bend26: {<<: *bend, between: [p25, p26, p27]}
  bend27: {<<: *bend, between: [p26, p27, p28]}
  bend28: {<<: *bend, between: [p27, p28, p29]}
  bend29: {<<: *bend, between: [p28, p29, p30]}
  bend30: {<<: *bend, between: [p29, p30, p31]}
  bend31: {<<: *bend, between: [p30, p31, p32]}
  bend32: {<<: *bend, between: [p31, p32, p33]}
  bend33: {<<: *bend, between: [p32, p33, p34]}
  bend34: {<<: *bend, between: [p33, p34, p35]}
  bend35: {<<: *bend, between: [p34, p35, p36]}
  bend36: {<<: *bend, between: [p35, p36, p37]}
  bend37: {<<: *bend, between: [p36, p37, p38]}
  bend38: {<<: *bend, between: [p37, p38, p39]}
  bend39: {<<: *bend, between: [p38, p39, p40]}
  bend40: {<<: *bend, between: [p39, p40, p41]}
  bend41: {<<: *bend, between: [p40, p41, p42]}
  bend42: {<<: *bend, between: [p41, p42, p43]}
  bend43: {<<: *bend, between: [p42, p43, p44]}
  bend44: {<<: *bend, between: [p43, p44, p45]}
  bend45: {<<: *bend, between: [p44, p45, p46]}
  bend46: {<<: *bend, between: [p45, p46, p47]}
  bend47: {<<: *bend, between: [p46, p47, p48]}
  bend48: {<<: *bend, between: [p47, p48, p49]}
  bend49: {<<: *bend, between: [p48, p49, p50]}
  bend50: {<<: *bend, between: [p49, p50, p51]}
  bend51: {<<: *bend, between: [p50, p51, p52]}
  bend52: {<<: *bend, between: [p51, p52, p53]}
  bend53: {<<: *bend, between: [p52, p53, p54]}
  bend54: {<<: *bend, between: [p53, p54, p55]}
  bend55: {<<: *bend, between: [p54, p55, p56]}
  bend56: {<<: *bend, between: [p55, p56, p57]}
  bend57: {<<: *bend, between: [p56, p57, p58]}
  bend58: {<<: *bend, between: [p57, p58, p59]}
  bend59: {<<: *bend, between: [p58, p59, p60]}
  bend60: {<<: *bend, between: [p59, p60, p61]}
  bend61: {<<: *bend, between: [p60, p61, p62]}
  bend62: {<<: *bend, between: [p61, p62, p63]}
  bend63: {<<: *bend, between: [p62, p63, p64]}
  bend64: {<<: *bend, between: [p63, p64, p65]}
  bend65: {<<: *bend, between: [p64, p65, p66]}
  bend66: {<<: *bend, between: [p65, p66, p67]}
  bend67: {<<: *bend, between: [p66, p67, p68]}
  bend68: {<<: *bend, between: [p67, p68, p69]}
  bend69: {<<: *bend, between: [p68, p69, p70]}
  bend70: {<<: *bend, between: [p69, p70, p71]}
  bend71: {<<: *bend, between: [p70, p71, p72]}
  bend72: {<<: *bend, between: [p71, p72, p73]}
  bend73: {<<: *bend, between: [p72, p73, p74]}
  bend74: {<<: *bend, between: [p73, p74, p75]}
  bend75: {<<: *bend, between: [p74, p75, p76]}
  bend76: {<<: *bend, between: [p75, p76, p77]}
  bend77: {<<: *bend, between: [p76, p77, p78]}
  bend78: {<<: *bend, between: [p77, p78, p79]}
  bend79: {<<: *bend, between: [p78, p79, p80]}
  bend80: {<<: *bend, between: [p79, p80, p81]}
  bend81: {<<: *bend, between: [p80, p81, p82]}
  bend82: {<<: *bend, between: [p81, p82, p83]}
  bend83: {<<: *bend, between: [p82, p83, p84]}
  bend84: {<<: *bend, between: [p83, p84, p85]}
  bend85: {<<: *bend, between: [p84, p85, p86]}
  bend86: {<<: *bend, between: [p85, p86, p87]}
  bend87: {<<: *bend, between: [p86, p87, p88]}
  bend88: {<<: *bend, between: [p87, p88, p89]}
  bend89: {<<: *bend, between: [p88, p89, p90]}
  bend90: {<<: *bend, between: [p89, p90, p91]}
  bend91: {<<: *bend, between: [p90, p91, p92]}
  bend92: {<<: *bend, between: [p91, p92, p93]}
  bend93: {<<: *bend, between: [p92, p93, p94]}
  bend94: {<<: *bend, between: [p93, p94, p95]}
  bend95: {<<: *bend, between: [p94, p95, p96]}
  bend96: {<<: *bend, between: [p95, p96, p97]}
  bend97: {<<: *bend, between: [p96, p97, p98]}
  bend98: {<<: *bend, between: [p97, p98, p99]}
  bend99: {<<: *bend, between: [p98, p99, p100]}
  bend100: {<<: *bend, between: [p99, p100, p101]}
  bend101: {<<: *bend, between: [p100, p101, p102]}
  bend102: {<<: *bend, between: [p101, p102, p103]}
  bend103: {<<: *bend, between: [p102, p103, p104]}
  bend104: {<<: *bend, between: [p103, p104, p105]}
  bend105: {<<: *bend, between: [p104, p105, p106]}
  bend106: {<<: *bend, between: [p105, p106, p107]}
  bend107: {<<: *bend, between: [p106, p107, p108]}
  bend108: {<<: *bend, between: [p107, p108, p109]}
  bend109: {<<: *bend, between: [p108, p109, p110]}
  bend110: {<<: *bend, between: [p109, p110, p111]}
  bend111: {<<: *bend, between: [p110, p111, p112]}
  bend112: {<<: *bend, between: [p111, p112, p113]}
  bend113: {<<: *bend, between: [p112, p113, p114]}
  bend114: {<<: *bend, between: [p113, p114, p115]}
  bend115: {<<: *bend, between: [p114, p115, p116]}
  bend116: {<<: *bend, between: [p115, p116, p117]}
  bend117: {<<: *bend, between: [p116, p117, p118]}
  bend118: {<<: *bend, between: [p117, p118, p119]}
  bend119: {<<: *bend, between: [p118, p119, p120]}
  bend120: {<<: *bend, between: [p119, p120, p121]}
  bend121: {<<: *bend, between: [p120, p121, p122]}
  bend122: {<<: *bend, between: [p121, p122, p123]}
  bend123: {<<: *bend, between: [p122, p123, p124]}
  bend124: {<<: *bend, between: [p123, p124, p125]}
  bend125: {<<: *bend, between: [p124, p125, p126]}
  bend126: {<<: *bend, between: [p125, p126, p127]}
  bend127: {<<: *bend, between: [p126, p127, p128]}
  bend128: {<<: *bend, between: [p127, p128, p129]}
  bend129: {<<: *bend, between: [p128, p129, p130]}
  bend130: {<<: *bend, between: [p129, p130, p131]}
  bend131: {<<: *bend, between: [p130, p131, p132]}
  bend132: {<<: *bend, between: [p131, p132, p133]}
  bend133: {<<: *bend, between: [p132, p133, p134]}
  bend134: {<<: *bend, between: [p133, p134, p135]}
  bend135: {<<: *bend, between: [p134, p135, p136]}
  bend136: {<<: *bend, between: [p135, p136, p137]}
  bend137: {<<: *bend, between: [p136, p137, p138]}
  bend138: {<<: *bend, between: [p137, p138, p139]}
  bend139: {<<: *bend, between: [p138, p139, p140]}
  bend140: {<<: *bend, between: [p139, p140, p141]}
  bend141: {<<: *bend, between: [p140, p141, p142]}
  bend142: {<<: *bend, between: [p141, p142, p143]}
  bend143: {<<: *bend, between: [p142, p143, p144]}
  bend144: {<<: *bend, between: [p143, p144, p145]}
  bend145: {<<: *bend, between: [p144, p145, p146]}
  bend146: {<<: *bend, between: [p145, p146, p147]}
  bend147: {<<: *bend, between: [p146, p147, p148]}
  bend148: {<<: *bend, between: [p147, p148, p149]}
  bend149: {<<: *bend, between: [p148, p149, p150]}
  bend150: {<<: *bend, between: [p149, p150, p151]}
  bend151: {<<: *bend, between: [p150, p151, p152]}
  bend152: {<<: *bend, between: [p151, p152, p153]}
  bend153: {<<: *bend, between: [p152, p153, p154]}
  bend154: {<<: *bend, between: [p153, p154, p155]}
  bend155: {<<: *bend, between: [p154, p155, p156]}
  bend156: {<<: *bend, between: [p155, p156, p157]}
  bend157: {<<: *bend, between: [p156, p157, p158]}
  bend158: {<<: *bend, between: [p157, p158, p159]}
  bend159: {<<: *bend, between: [p158, p159, p160]}
  bend160: {<<: *bend, between: [p159, p160, p161]}
  bend161: {<<: *bend, between: [p160, p161, p162]}
  bend162: {<<: *bend, between: [p161, p162, p163]}
  bend163: {<<: *bend, between: [p162, p163, p164]}
  bend164: {<<: *bend, between: [p163, p164, p165]}
  bend165: {<<: *bend, between: [p164, p165, p166]}
  bend166: {<<: *bend, between: [p165, p166, p167]}
  bend167: {<<: *bend, between: [p166, p167, p168]}
  bend168: {<<: *bend, between: [p167, p168, p169]}
  bend169: {<<: *bend, between: [p168, p169, p170]}
  bend170: {<<: *bend, between: [p169, p170, p171]}
  bend171: {<<: *bend, between: [p170, p171, p172]}
  bend172: {<<: *bend, between: [p171, p172, p173]}
  bend173: {<<: *bend, between: [p172, p173, p174]}
  bend174: {<<: *bend, between: [p173, p174, p175]}
  bend175: {<<: *bend, between: [p174, p175, p176]}
  bend176: {<<: *bend, between: [p175, p176, p177]}
  bend177: {<<: *bend, between: [p176, p177, p178]}
  bend178: {<<: *bend, between: [p177, p178, p179]}
  bend179: {<<: *bend, between: [p178, p179, p180]}
  bend180: {<<: *bend, between: [p179, p180, p181]}
  bend181: {<<: *bend, between: [p180, p181, p182]}
  bend182: {<<: *bend, between: [p181, p182, p183]}
  bend183: {<<: *bend, between: [p182, p183, p184]}
  bend184: {<<: *bend, between: [p183, p184, p185]}
  bend185: {<<: *bend, between: [p184, p185, p186]}
  bend186: {<<: *bend, between: [p185, p186, p187]}
  bend187: {<<: *bend, between: [p186, p187, p188]}
  bend188: {<<: *bend, between: [p187, p188, p189]}
  bend189: {<<: *bend, between: [p188, p189, p190]}
  bend190: {<<: *bend, between: [p189, p190, p191]}
  bend191: {<<: *bend, between: [p190, p191, p192]}
  bend192: {<<: *bend, between: [p191, p192, p193]}
  bend193: {<<: *bend, between: [p192, p193, p194]}
  bend194: {<<: *bend, between: [p193, p194, p195]}
  bend195: {<<: *bend, between: [p194, p195, p196]}
  bend196: {<<: *bend, between: [p195, p196, p197]}
  bend197: {<<: *bend, between: [p196, p197, p198]}
  bend198: {<<: *bend, between: [p197, p198, p199]}
forces:
  field: {kind: potential}
  spring0: &spring {kind: spring, between: [world, p0], stiffness: 100, length: 0.05}
  spring1: {<<: *spring, between: [p0, p1]}
  spring2: {<<: *spring, between: [p1, p2]}
  spring3: {<<: *spring, between: [p2, p3]}
  spring4: {<<: *spring, between: [p3, p4]}
  spring5: {<<: *spring, between: [p4, p5]}
  spring6: {<<: *spring, between: [p5, p6]}
  spring7: {<<: *spring, between: [p6, p7]}
  spring8: {<<: *spring, between: [p7, p8]}
  spring9: {<<: *spring, between: [p8, p9]}
  spring10: {<<: *spring, between: [p9, p10]}
  spring11: {<<: *spring, between: [p10, p11]}
  spring12: {<<: *spring, between: [p11, p12]}
  spring13: {<<: *spring, between: [p12, p13]}
  spring14: {<<: *spring, between: [p13, p14]}
  spring15: {<<: *spring, between: [p14, p15]}
  spring16: {<<: *spring, between: [p15, p16]}
  spring17: {<<: *spring, between: [p16, p17]}
  spring18: {<<: *spring, between: [p17, p18]}
  spring19: {<<: *spring, between: [p18, p19]}
  spring20: {<<: *spring, between: [p19, p20]}
  spring21: {<<: *spring, between: [p20, p21]}
  spring22: {<<: *spring, between: [p21, p22]}
  spring23: {<<: *spring, between: [p22, p23]}
  spring24: {<<: *spring, between: [p23, p24]}
  spring25: {<<: *spring, between: [p24, p25]}
  spring26: {<<: *spring, between: [p25, p26]}
  spring27: {<<: *spring, between: [p26, p27]}
  spring28: {<<: *spring, between: [p27, p28]}
  spring29: {<<: *spring, between: [p28, p29]}
  spring30: {<<: *spring, between: [p29, p30]}
  spring31: {<<: *spring, between: [p30, p31]}
  spring32: {<<: *spring, between: [p31, p32]}
  spring33: {<<: *spring, between: [p32, p33]}
  spring34: {<<: *spring, between: [p33, p34]}
  spring35: {<<: *spring, between: [p34, p35]}
  spring36: {<<: *spring, between: [p35, p36]}
  spring37: {<<: *spring, between: [p36, p37]}
  spring38: {<<: *spring, between: [p37, p38]}
  spring39: {<<: *spring, between: [p38, p39]}
  spring40: {<<: *spring, between: [p39, p40]}
  spring41: {<<: *spring, between: [p40, p41]}
  spring42: {<<: *spring, between: [p41, p42]}
  spring43: {<<: *spring, between: [p42, p43]}
  spring44: {<<: *spring, between: [p43, p44]}
  spring45: {<<: *spring, between: [p44, p45]}
  spring46: {<<: *spring, between: [p45, p46]}
  spring47: {<<: *spring, between: [p46, p47]}
  spring48: {<<: *spring, between: [p47, p48]}
  spring49: {<<: *spring, between: [p48, p49]}
  spring50: {<<: *spring, between: [p49, p50]}
  spring51: {<<: *spring, between: [p50, p51]}
  spring52: {<<: *spring, between: [p51, p52]}
  spring53: {<<: *spring, between: [p52, p53]}
  spring54: {<<: *spring, between: [p53, p54]}
  spring55: {<<: *spring, between: [p54, p55]}
  spring56: {<<: *spring, between: [p55, p56]}
  spring57: {<<: *spring, between: [p56, p57]}
  spring58: {<<: *spring, between: [p57, p58]}
  spring59: {<<: *spring, between: [p58, p59]}
  spring60: {<<: *spring, between: [p59, p60]}
  spring61: {<<: *spring, between: [p60, p61]}
  spring62: {<<: *spring, between: [p61, p62]}
  spring63: {<<: *spring, between: [p62, p63]}
  spring64: {<<: *spring, between: [p63, p64]}
  spring65: {<<: *spring, between: [p64, p65]}
  spring66: {<<: *spring, between: [p65, p66]}
  spring67: {<<: *spring, between: [p66, p67]}
  spring68: {<<: *spring, between: [p67, p68]}
  spring69: {<<: *spring, between: [p68, p69]}
  spring70: {<<: *spring, between: [p69, p70]}
  spring71: {<<: *spring, between: [p70, p71]}
  spring72: {<<: *spring, between: [p71, p72]}
  spring73: {<<: *spring, between: [p72, p73]}
  spring74: {<<: *spring, between: [p73, p74]}
  spring75: {<<: *spring, between: [p74, p75]}
  spring76: {<<: *spring, between: [p75, p76]}
  spring77: {<<: *spring, between: [p76, p77]}
  spring78: {<<: *spring, between: [p77, p78]}
  spring79: {<<: *spring, between: [p78, p79]}
  spring80: {<<: *spring, between: [p79, p80]}
  spring81: {<<: *spring, between: [p80, p81]}
  spring82: {<<: *spring, between: [p81, p82]}
  spring83: {<<: *spring, between: [p82, p83]}
  spring84: {<<: *spring, between: [p83, p84]}
  spring85: {<<: *spring, between: [p84, p85]}
  spring86: {<<: *spring, between: [p85, p86]}
  spring87: {<<: *spring, between: [p86, p87]}
  spring88: {<<: *spring, between: [p87, p88]}
  spring89: {<<: *spring, between: [p88, p89]}
  spring90: {<<: *spring, between: [p89, p90]}
  spring91: {<<: *spring, between: [p90, p91]}
  spring92: {<<: *spring, between: [p91, p92]}
  spring93: {<<: *spring, between: [p92, p93]}
  spring94: {<<: *spring, between: [p93, p94]}
  spring95: {<<: *spring, between: [p94, p95]}
  spring96: {<<: *spring, between: [p95, p96]}
  spring97: {<<: *spring, between: [p96, p97]}
  spring98: {<<: *spring, between: [p97, p98]}
  spring99: {<<: *spring, between: [p98, p99]}
  spring100: {<<: *spring, between: [p99, p100]}
  spring101: {<<: *spring, between: [p100, p101]}
  spring102: {<<: *spring, between: [p101, p102]}
  spring103: {<<: *spring, between: [p102, p103]}
  spring104: {<<: *spring, between: [p103, p104]}
  spring105: {<<: *spring, between: [p104, p105]}
  spring106: {<<: *spring, between: [p105, p106]}
  spring107: {<<: *spring, between: [p106, p107]}
  spring108: {<<: *spring, between: [p107, p108]}
  spring109: {<<: *spring, between: [p108, p109]}
  spring110: {<<: *spring, between: [p109, p110]}
  spring111: {<<: *spring, between: [p110, p111]}
  spring112: {<<: *spring, between: [p111, p112]}
  spring113: {<<: *spring, between: [p112, p113]}
  spring114: {<<: *spring, between: [p113, p114]}
  spring115: {<<: *spring, between: [p114, p115]}
  spring116: {<<: *spring, between: [p115, p116]}
  spring117: {<<: *spring, between: [p116, p117]}
  spring118: {<<: *spring, between: [p117, p118]}
  spring119: {<<: *spring, between: [p118, p119]}
  spring120: {<<: *spring, between: [p119, p120]}
  spring121: {<<: *spring, between: [p120, p121]}
  spring122: {<<: *spring, between: [p121, p122]}
  spring123: {<<: *spring, between: [p122, p123]}
  spring124: {<<: *spring, between: [p123, p124]}
  spring125: {<<: *spring, between: [p124, p125]}
  spring126: {<<: *spring, between: [p125, p126]}
  spring127: {<<: *spring, between: [p126, p127]}
  spring128: {<<: *spring, between: [p127, p128]}
  spring129: {<<: *spring, between: [p128, p129]}
  spring130: {<<: *spring, between: [p129, p130]}
  spring131: {<<: *spring, between: [p130, p131]}
  spring132: {<<: *spring, between: [p131, p132]}
  spring133: {<<: *spring, between: [p132, p133]}
  spring134: {<<: *spring, between: [p133, p134]}
  spring135: {<<: *spring, between: [p134, p135]}
  spring136: {<<: *spring, between: [p135, p136]}
  spring137: {<<: *spring, between: [p136, p137]}
  spring138: {<<: *spring, between: [p137, p138]}
  spring139: {<<: *spring, between: [p138, p139]}
  spring140: {<<: *spring, between: [p139, p140]}
  spring141: {<<: *spring, between: [p140, p141]}
  spring142: {<<: *spring, between: [p141, p142]}
  spring143: {<<: *spring, between: [p142, p143]}
  spring144: {<<: *spring, between: [p143, p144]}
  spring145: {<<: *spring, between: [p144, p145]}
  spring146: {<<: *spring, between: [p145, p146]}
  spring147: {<<: *spring, between: [p146, p147]}
  spring148: {<<: *spring, between: [p147, p148]}
  spring149: {<<: *spring, between: [p148, p149]}
  spring150: {<<: *spring, between: [p149, p150]}
  spring151: {<<: *spring, between: [p150, p151]}
  spring152: {<<: *spring, between: [p151, p152]}
  spring153: {<<: *spring, between: [p152, p153]}
  spring154: {<<: *spring, between: [p153, p154]}
  spring155: {<<: *spring, between: [p154, p155]}
  spring156: {<<: *spring, between: [p155, p156]}
  spring157: {<<: *spring, between: [p156, p157]}
  spring158: {<<: *spring, between: [p157, p158]}
  spring159: {<<: *spring, between: [p158, p159]}
  spring160: {<<: *spring, between: [p159, p160]}
  spring161: {<<: *spring, between: [p160, p161]}
  spring162: {<<: *spring, between: [p161, p162]}
  spring163: {<<: *spring, between: [p162, p163]}
  spring164: {<<: *spring, between: [p163, p164]}
  spring165: {<<: *spring, between: [p164, p165]}
  spring166: {<<: *spring, between: [p165, p166]}
  spring167: {<<: *spring, between: [p166, p167]}
  spring168: {<<: *spring, between: [p167, p168]}
  spring169: {<<: *spring, between: [p168, p169]}
  spring170: {<<: *spring, between: [p169, p170]}
  spring171: {<<: *spring, between: [p170, p171]}
  spring172: {<<: *spring, between: [p171, p172]}
  spring173: {<<: *spring, between: [p172, p173]}
  spring174: {<<: *spring, between: [p173, p174]}
  spring175: {<<: *spring, between: [p174, p175]}
  spring176: {<<: *spring, between: [p175, p176]}
  spring177: {<<: *spring, between: [p176, p177]}
  spring178: {<<: *spring, between: [p177, p178]}
  spring179: {<<: *spring, between: [p178, p179]}
  spring180: {<<: *spring, between: [p179, p180]}
  spring181: {<<: *spring, between: [p180, p181]}
  spring182: {<<: *spring, between: [p181, p182]}
  spring183: {<<: *spring, between: [p182, p183]}
  spring184: {<<: *spring, between: [p183, p184]}
  spring185: {<<: *spring, between: [p184, p185]}
  spring186: {<<: *spring, between: [p185, p186]}
  spring187: {<<: *spring, between: [p186, p187]}
  spring188: {<<: *spring, between: [p187, p188]}
  spring189: {<<: *spring, between: [p188, p189]}
  spring190: {<<: *spring, between: [p189, p190]}
  spring191: {<<: *spring, between: [p190, p191]}
  spring192: {<<: *spring, between: [p191, p192]}
  spring193: {<<: *spring, between: [p192, p193]}
  spring194: {<<: *spring, between: [p193, p194]}
  spring195: {<<: *spring, between: [p194, p195]}
  spring196: {<<: *spring, between: [p195, p196]}
  spring197: {<<: *spring, between: [p196, p197]}
  spring198: {<<: *spring, between: [p197, p198]}
  spring199: {<<: *spring, between: [p198, p199]}
