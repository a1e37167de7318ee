<?php

declare(strict_types=1);

namespace Cassandra;

/** Chooses where writes get their timestamps. Only the driver's own classes are accepted. */
interface TimestampGenerator {}
